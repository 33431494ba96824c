#include "controller/agents.h"

#include <errno.h>
#include <inttypes.h>

#include "base/crash.h"
#include "base/log.h"
#include "base/str.h"
#include "controller/clients.h"
#include "controller/gate.h"
#include "controller/greeting.h"
#include "controller/inquiries.h"
#include "controller/outage.h"
#include "controller/port.h"
#include "controller/readings.h"
#include "controller/refusals.h"
#include "core/members.h"
#include "os/address.h"
#include "os/rlimit.h"
#include "os/socket.h"

enum {
    RETURN_MS = 10 * 1000, /* how long hosts are given to find a controller that has restarted */
    SETUPS_PER_TURN = 64,
    DESCRIPTORS_KEPT = 256, /* from hosts, for commands and the database */
};

struct agent {
    int64_t peer;
    char *key; /* NULL on the controller's host */
    enum role role;
    char *asked;     /* the name that it joined with */
    int64_t born_ms; /* tells its process from another with the same key */
    char *address;   /* that it connected from; NULL if that is this host */
    char *name;      /* what it was last told that it is; no two agents have the same */
    bool has_said_hello;
};

struct agents {
    struct controller *controller;
    struct hub *hub;
    int dir_fd; /* keeps the socket's short name valid */
    VEC(struct agent *) by_peer;
    VEC(struct agent *) by_name;
    int64_t generation; /* of the setups that they are being sent */
    int64_t next_peer;  /* the first that has yet to be; INT64_MAX if none */
    int64_t started_ms;
    struct refusals refusals;
};

static int compare_peer(const void *peer, const void *agent)
{
    return COMPARE(*(const int64_t *)peer, (*(struct agent *const *)agent)->peer);
}

static int compare_name(const void *name, const void *agent)
{
    return strcmp(name, (*(struct agent *const *)agent)->name);
}

static struct agent *agent_of_peer(const struct agents *agents, int64_t peer)
{
    struct agent **found = vec_find(&agents->by_peer, &peer, compare_peer);

    return found ? *found : NULL;
}

static struct agent *agent_named(const struct agents *agents, const char *name)
{
    struct agent **found = vec_find(&agents->by_name, name, compare_name);

    return found ? *found : NULL;
}

static struct agent *agent_of_node(const struct agents *agents, const char *node)
{
    struct agent *agent = agent_named(agents, node);

    return agent && agent->has_said_hello ? agent : NULL;
}

static struct agent *own_agent(const struct agents *agents)
{
    vec_each (agent, &agents->by_peer)
        if (!(*agent)->key)
            return *agent;
    return NULL;
}

static void agent_free(struct agent *agent)
{
    free(agent->key);
    free(agent->asked);
    free(agent->address);
    free(agent->name);
    free(agent);
}

/* NULL leaves it with none. */
static void rename_agent(struct agents *agents, struct agent *agent, const char *name,
                         int64_t silent_ms)
{
    if (TAKE(agent->has_said_hello))
        core_node_silent(agents->controller->core, agent->name,
                         controller_now_ms(agents->controller) - silent_ms);
    if (agent->name)
        vec_remove(&agents->by_name, vec_place(&agents->by_name, agent->name, compare_name));
    str_set(&agent->name, name);
    if (name)
        *vec_insert(&agents->by_name, vec_place(&agents->by_name, name, compare_name)) = agent;
}

static void forget(struct agents *agents, struct agent *agent, int64_t silent_ms)
{
    if (!agent)
        return;
    rename_agent(agents, agent, NULL, silent_ms);
    vec_remove(&agents->by_peer, vec_place(&agents->by_peer, &agent->peer, compare_peer));
    clients_cut_off(agents->controller->clients, agent->peer);
    agent_free(agent);
}

static void deliver(void *owner, int64_t peer, struct message *message)
{
    const struct agents *agents = owner;
    AUTO(buf) text = {0};

    message_encode(&text, message->type, message->body);
    hub_send(agents->hub, peer, text.data, text.length);
    if (message->type == MSG_ERROR || message->type == MSG_ENROLLED)
        hub_dismiss(agents->hub, peer);
}

/* Agents count their hellos' answers and wait for their setups, which tell nothing of jobs. */
static void withhold(void *owner, int64_t peer, struct message *message)
{
    const struct agents *agents = owner;

    if (message->type == MSG_OK || message->type == MSG_SETUP || message->type == MSG_FILES ||
        message->type == MSG_ERROR)
        deliver(owner, peer, message);
    else if (message->type == MSG_ENROLLED)
        hub_dismiss(agents->hub, peer);
}

static void send_to(struct agents *agents, int64_t peer, struct message message)
{
    gate_send(agents->controller->gate,
              (struct outgoing){deliver, agents, peer, message, withhold});
}

static void refuse(struct agents *agents, int64_t peer, const struct error *err)
{
    const struct hub_peer *known = hub_peer(agents->hub, peer);

    refusals_log(&agents->refusals, known ? known->address : NULL, err->text);
    send_to(agents, peer, message_copy(MSG_ERROR, &(struct refusal){err->code, err->text}));
    forget(agents, agent_of_peer(agents, peer), 0);
}

void agents_launch(struct agents *agents, const char *node, struct job *job, struct step *step)
{
    const struct agent *agent = agent_of_node(agents, node);

    if (!agent)
        return;

    struct launch launch = {str_copy(node), TAKE(*job), TAKE(*step),
                            .sent_ms = controller_now_ms(agents->controller)};
    send_to(agents, agent->peer, message_take(MSG_LAUNCH, &launch));
}

void agents_send(struct agents *agents, const char *node, enum message_type type, const void *body)
{
    const struct agent *agent = agent_of_node(agents, node);

    if (agent)
        send_to(agents, agent->peer, message_copy(type, body));
}

void agents_pass_answer(struct agents *agents, int64_t peer, int64_t connection,
                        const struct buf *text)
{
    AUTO(buf) whole = {0};

    message_enclose(&whole, MSG_FORWARDED_ANSWER, &(struct visitor){connection}, text->data,
                    text->length);
    hub_send(agents->hub, peer, whole.data, whole.length);
}

const char *agents_node_of(const struct agents *agents, const char *host)
{
    const struct agent *agent = host ? agent_named(agents, host) : own_agent(agents);

    return agent && agent->role == ROLE_COMPUTE ? agent->name : NULL;
}

/* An agent that has lost its connection may know it before we do. */
static int take_name(struct agents *agents, struct agent *agent, const char *name,
                     struct error *err)
{
    struct agent *holder = agent_named(agents, name);

    if (holder == agent)
        return 0;
    if (holder && (holder->key || agent->key) &&
        !(str_equal(holder->key, agent->key) && holder->born_ms == agent->born_ms))
        return error_set(err, EBUSY,
                         "another agent is still connected as %s\nIf this host's state is a copy "
                         "of another's, remove it and join with a token.",
                         name);
    if (holder)
        hub_dismiss(agents->hub, holder->peer);
    rename_agent(agents, agent, name, 0);
    return 0;
}

static const char *address_of(const struct agents *agents, const struct agent *agent,
                              const struct node_config *line)
{
    const char *own = port_own_address(agents->controller->port);

    return own ? line->address ?: agent->address ?: own : NULL;
}

static int send_setup(struct agents *agents, struct agent *agent, struct error *err)
{
    const struct core *core = agents->controller->core;
    const char *name = greeting_rightful_name(core, agent->key, agent->asked, err);

    if (!name || take_name(agents, agent, name, err) < 0)
        return -1;

    AUTO(node_setup) setup = core_node_setup(core, name);
    /* What is in the run directory is numeric, so that nobody need resolve it. */
    const struct node_config *line =
        address_is_numeric(setup.node.address) ? &setup.node : &(struct node_config){0};
    struct host_files files = {core_config(core)->text, (char *)address_of(agents, agent, line)};

    if (agent->key)
        send_to(agents, agent->peer, message_copy(MSG_FILES, &files));
    if (agent->role == ROLE_COMPUTE)
        send_to(agents, agent->peer, message_take(MSG_SETUP, &setup));
    return 0;
}

static void send_setup_or_refuse(struct agents *agents, struct agent *agent)
{
    AUTO(error) err = {0};

    if (agent && send_setup(agents, agent, &err) < 0)
        refuse(agents, agent->peer, &err);
}

/* Each host takes a descriptor. */
static int check_room(size_t hosts, struct error *err)
{
    int64_t limit = rlimit_open_files(), room = MAX(limit - DESCRIPTORS_KEPT, limit / 2);

    if ((int64_t)hosts <= room)
        return 0;
    return error_set(
        err, EBUSY,
        "the controller may open only %" PRId64 " files, which is enough for %" PRId64
        " hosts and not for %zu\nRestart it with a higher hard limit: `ulimit -Hn`, or "
        "LimitNOFILE= in its unit.",
        limit, room, hosts);
}

static void follow_config(struct agents *agents)
{
    const struct core *core = agents->controller->core;
    AUTO(error) err = {0};

    agents->generation = core_generation(core);
    agents->next_peer = 0;
    port_follow_config(agents->controller->port);
    hub_set_patience(agents->hub, core_config(core)->settings.node_timeout_ms / 2 ?: INT64_MAX);
    if (check_room(core_config(core)->nodes.count, &err) < 0)
        log_warning("%s", err.text);
}

bool agents_update_setups(struct agents *agents)
{
    if (agents->generation != core_generation(agents->controller->core))
        follow_config(agents);
    for (int sent = 0; sent < SETUPS_PER_TURN; sent++) {
        size_t place = vec_place(&agents->by_peer, &agents->next_peer, compare_peer);

        if (place == agents->by_peer.count) {
            agents->next_peer = INT64_MAX;
            return false;
        }
        agents->next_peer = agents->by_peer.items[place]->peer + 1;
        send_setup_or_refuse(agents, agents->by_peer.items[place]);
    }
    return true;
}

void agents_start_over(struct agents *agents)
{
    vec_each (agent, &agents->by_peer)
        (*agent)->has_said_hello = false;
    agents->generation = 0;
}

void agents_check_keys(struct agents *agents)
{
    for (size_t i = agents->by_peer.count; i > 0; i--) {
        struct agent *agent = agents->by_peer.items[i - 1];

        if (agent->key && !core_member(agents->controller->core, agent->name))
            send_setup_or_refuse(agents, agent);
    }
}

static bool is_in_use(const struct agents *agents, const char *name)
{
    const struct controller *controller = agents->controller;
    const struct member *member = core_member(controller->core, name);
    bool is_expected =
        member ? member->joined_ms < agents->started_ms
               : str_equal(name, core_member_name(controller->core, controller->own_name));

    return agent_named(agents, name) ||
           (is_expected && controller_now_ms(agents->controller) < agents->started_ms + RETURN_MS);
}

static int on_enrol(struct agents *agents, const struct hub_peer *peer, const struct join *join,
                    struct error *err)
{
    struct core *core = agents->controller->core;

    if (greeting_check(join, err) < 0 || outage_check(agents->controller, MSG_ENROL, err) < 0)
        return -1;
    if (!peer->key || !key_is_valid(join->key))
        return error_set(err, EINVAL, "joining takes a token and a new key");

    const char *name = core_member_name(core, join->name);
    struct application application = {peer->key, name, join->key, is_in_use(agents, name)};
    const struct member *member =
        core_enrol(core, application, controller_now_ms(agents->controller), err);

    if (!member)
        return -1;
    log_info("%s has joined from %s as a %s host, with the token %.*s", name,
             peer->address ?: "an unknown address", role_names[member->role], TOKEN_ID_DIGITS,
             peer->key);
    send_to(agents, peer->id, message_copy(MSG_ENROLLED, member));
    return 0;
}

static int on_join(struct agents *agents, const struct hub_peer *peer, struct join *join,
                   struct error *err)
{
    const struct member *member =
        peer->key ? core_member_of_key(agents->controller->core, peer->key, err) : NULL;

    if ((peer->key && !member) || greeting_check(join, err) < 0)
        return -1;
    if (agent_of_peer(agents, peer->id))
        return error_set(err, EPROTO, "the agent has joined twice on one connection");
    if (peer->key && check_room(agents->by_peer.count + 1, err) < 0)
        return -1;

    struct agent *agent = mem_zeroed(sizeof *agent);
    *agent = (struct agent){peer->id, str_copy(peer->key), member ? member->role : ROLE_COMPUTE,
                            TAKE(join->name), join->born_ms};
    if (!address_is_loopback(peer->address))
        agent->address = str_copy(peer->address);
    *vec_insert(&agents->by_peer, vec_place(&agents->by_peer, &peer->id, compare_peer)) = agent;
    if (port_note_reached(agents->controller->port, peer->own_address))
        send_setup_or_refuse(agents, own_agent(agents));
    return send_setup(agents, agent, err);
}

static int on_hello(struct agents *agents, struct agent *agent, struct hello *hello,
                    struct error *err)
{
    struct core *core = agents->controller->core;
    AUTO(node_setup) setup = core_node_setup(core, agent->name);

    if (agents->controller->outage.cause) { /* it will be asked for another */
        send_to(agents, agent->peer, (struct message){MSG_OK});
        return 0;
    }
    if (agent->role != ROLE_COMPUTE)
        return error_set(err, EPERM, "%s is a login host, and cannot be a node", agent->name);
    /* One that crossed a new name on its way is of the same node. */
    if (!str_equal(hello->node.name, agent->name) && hello->node.generation == setup.generation)
        return error_set(err, EPERM, "the agent of %s spoke for another node", agent->name);
    str_set(&hello->node.name, agent->name);
    str_set(&hello->node.address, address_of(agents, agent, &setup.node));
    if ((agent->key && core_check_description(core, &hello->node, err) < 0) ||
        core_node_hello(core, &hello->node, &hello->steps, controller_now_ms(agents->controller),
                        err) < 0)
        return -1;
    if (!agent->has_said_hello)
        log_info("node %s is up, with %zu steps", agent->name, hello->steps.count);
    agent->has_said_hello = true;
    crash_point("controller/after-hello");

    /* Before any launch, which might reuse the key of a step that an earlier database left. */
    vec_each (report, &hello->steps)
        if (state_is_final(report->end.state))
            send_to(agents, agent->peer, message_copy(MSG_FORGET_STEP, &report->key));
    send_to(agents, agent->peer, (struct message){MSG_OK});
    return 0;
}

static void on_step_ended(struct agents *agents, const struct agent *agent,
                          const struct step_report *report)
{
    if (!agent->has_said_hello || agents->controller->outage.cause)
        return; /* the hello will say it again */
    core_step_ended(agents->controller->core, agent->name, report,
                    controller_now_ms(agents->controller));
    crash_point("controller/after-step-end");
    send_to(agents, agent->peer, message_copy(MSG_FORGET_STEP, &report->key));
}

static void on_shortage(struct agents *agents, const struct agent *agent,
                        const struct notice *shortage)
{
    if (agent->has_said_hello && !agents->controller->outage.cause)
        core_node_shortage(agents->controller->core, agent->name, shortage->text,
                           controller_now_ms(agents->controller));
}

static int handle(struct agents *agents, int64_t peer, const char *bytes, size_t length,
                  struct error *err)
{
    struct clients *clients = agents->controller->clients;
    struct agent *agent = agent_of_peer(agents, peer);
    AUTO(message) message = {0};
    struct enclosure enclosure = message_split(bytes, &length);

    if (message_decode_foreign(NULL, &message, bytes, length, err) < 0)
        return agent && err->code == ENOSYS ? 0 : -1; /* a newer agent does without an answer */
    if (message.type == MSG_ENROL)
        return on_enrol(agents, hub_peer(agents->hub, peer), message.body, err);
    if (message.type == MSG_JOIN)
        return on_join(agents, hub_peer(agents->hub, peer), message.body, err);
    if (!agent)
        return 0; /* it has been refused, or has yet to join */
    if (message.type == MSG_HELLO)
        return on_hello(agents, agent, message.body, err);
    if (message.type == MSG_STEP_ENDED)
        on_step_ended(agents, agent, message.body);
    else if (message.type == MSG_SHORTAGE)
        on_shortage(agents, agent, message.body);
    else if (message.type == MSG_HINDRANCE)
        core_step_hindered(agents->controller->core, agent->name, message.body);
    else if (message.type == MSG_NODE_USAGE)
        inquiries_hear(agents->controller->inquiries, agent->name, message.body);
    else if (message.type == MSG_GPU_NEWS && !agents->controller->outage.cause)
        core_gpu_news(agents->controller->core, agent->name, message.body,
                      controller_now_ms(agents->controller));
    else if (message.type == MSG_GPU_READINGS)
        readings_hear(agents->controller->readings, agent->name, message.body);
    else if (message.type == MSG_FORWARDED && agent->key)
        clients_take(clients, peer, agent->name, message.body, enclosure.text, enclosure.length);
    else if (message.type == MSG_VISITOR_LEFT)
        clients_left(clients, peer, ((struct visitor *)message.body)->connection);
    return 0;
}

static void on_message(void *owner, int64_t peer, const char *bytes, size_t length)
{
    struct agents *agents = owner;
    AUTO(error) err = {0};

    if (handle(agents, peer, bytes, length, &err) < 0)
        refuse(agents, peer, &err);
    controller_settle_soon(agents->controller);
}

static void on_gone(void *owner, int64_t peer, int64_t silent_ms)
{
    struct agents *agents = owner;
    struct agent *agent = agent_of_peer(agents, peer);

    if (agent && agent->has_said_hello)
        log_warning("node %s is not responding: %s", agent->name,
                    silent_ms ? "it has fallen silent" : "its connection has ended");
    forget(agents, agent, silent_ms);
    controller_settle_soon(agents->controller);
}

static bool on_admit(void *owner, const char *key, const char *address)
{
    struct agents *agents = owner;

    if (core_knows_key(agents->controller->core, key))
        return true;
    refusals_log(&agents->refusals, address, "its key is neither a host's nor a token's");
    return false;
}

static void on_stranger(void *owner)
{
    refusals_log(&((struct agents *)owner)->refusals, NULL,
                 "it has the wrong key for this controller, as from another cluster's token");
}

int agents_start(struct controller *controller, struct error *err)
{
    static const struct hub_handlers handlers = {on_admit, on_stranger, on_message, on_gone};
    struct agents *agents = controller->agents = mem_zeroed(sizeof *agents);

    *agents =
        (struct agents){controller, .dir_fd = -1, .started_ms = controller_now_ms(controller)};

    AUTO_FREE char *path = socket_short_path(controller->layout.agent_socket, &agents->dir_fd, err);
    if (!path ||
        !(agents->hub = hub_new(&controller->loop.uv, PARCEL_MAX_BYTES, &handlers, agents, err)))
        return -1;
    return hub_listen_locally(agents->hub, path, err) ?: port_start(controller, agents->hub, err);
}

void agents_free(struct agents *agents)
{
    if (!agents)
        return;
    hub_free(agents->hub);
    fd_close_at(&agents->dir_fd);
    vec_each (agent, &agents->by_peer)
        agent_free(*agent);
    vec_free(&agents->by_peer);
    vec_free(&agents->by_name);
    refusals_done(&agents->refusals);
    free(agents);
}
