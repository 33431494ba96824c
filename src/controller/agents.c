#include "controller/agents.h"

#include <errno.h>
#include <inttypes.h>

#include "base/log.h"
#include "base/str.h"
#include "controller/gate.h"
#include "net/hub.h"
#include "os/clock.h"
#include "os/socket.h"

struct agent {
    int64_t peer;
    char *name; /* that it joined with */
    char *node; /* NULL until its hello */
};

struct agents {
    struct controller *controller;
    struct hub *hub;
    int dir_fd; /* keeps the socket's short name valid */
    VEC(struct agent) all;
    int64_t generation; /* of the setups that they have been sent */
};

static struct agent *agent_of_peer(const struct agents *agents, int64_t peer)
{
    vec_each (agent, &agents->all)
        if (agent->peer == peer)
            return agent;
    return NULL;
}

static struct agent *agent_of_node(const struct agents *agents, const char *node)
{
    vec_each (agent, &agents->all)
        if (str_equal(agent->node, node))
            return agent;
    return NULL;
}

static void forget(struct agents *agents, struct agent *agent)
{
    if (!agent)
        return;
    free(agent->name);
    free(agent->node);
    vec_remove(&agents->all, (size_t)(agent - agents->all.items));
}

static void deliver(void *owner, int64_t peer, struct message *message)
{
    const struct agents *agents = owner;
    AUTO(buf) text = {0};

    message_encode(&text, message->type, message->body);
    hub_send(agents->hub, peer, text.data, text.length);
}

static void send_to(struct agents *agents, int64_t peer, struct message message)
{
    gate_send(agents->controller->gate, (struct outgoing){deliver, agents, peer, message});
}

void agents_launch(struct agents *agents, const char *node, struct job *job, struct step *step)
{
    const struct agent *agent = agent_of_node(agents, node);

    if (!agent)
        return;

    struct launch launch = {TAKE(*job), TAKE(*step)};
    send_to(agents, agent->peer, message_take(MSG_LAUNCH, &launch));
}

void agents_send(struct agents *agents, const char *node, enum message_type type, const void *body)
{
    const struct agent *agent = agent_of_node(agents, node);

    if (agent)
        send_to(agents, agent->peer, message_copy(type, body));
}

static void send_setup(struct agents *agents, const struct agent *agent)
{
    struct node_setup setup = core_node_setup(agents->controller->core, agent->name);

    send_to(agents, agent->peer, message_take(MSG_SETUP, &setup));
}

void agents_update_setups(struct agents *agents)
{
    if (agents->generation == core_generation(agents->controller->core))
        return;
    agents->generation = core_generation(agents->controller->core);
    vec_each (agent, &agents->all)
        send_setup(agents, agent);
}

static int on_join(struct agents *agents, int64_t peer, struct join *join, struct error *err)
{
    if (join->protocol != PROTOCOL_VERSION)
        return error_set(err, EPROTO,
                         "the agent speaks protocol %" PRId64 " and the controller %d\n"
                         "Restart both with `berth down` and `berth up`.",
                         join->protocol, PROTOCOL_VERSION);
    if (!node_name_is_valid(join->name))
        return error_set(err, EINVAL, "the agent gave no valid name");

    struct agent *agent = agent_of_peer(agents, peer) ?: vec_push(&agents->all);
    agent->peer = peer;
    str_move(&agent->name, TAKE(join->name));
    send_setup(agents, agent);
    return 0;
}

static int on_hello(struct agents *agents, int64_t peer, struct hello *hello, struct error *err)
{
    AUTO_FREE char *name = str_copy(hello->node.name);

    if (!agent_of_peer(agents, peer))
        return 0; /* left over from an earlier connection */
    if (core_node_hello(agents->controller->core, &hello->node, &hello->steps, clock_wall_ms(),
                        err) < 0)
        return -1;
    if (agent_of_node(agents, name) != agent_of_peer(agents, peer)) {
        log_info("node %s is up, with %zu steps", name, hello->steps.count);
        forget(agents, agent_of_node(agents, name));
        str_set(&agent_of_peer(agents, peer)->node, name);
    }

    /* Before any launch, which might reuse the key of a step that an earlier database left. */
    vec_each (report, &hello->steps)
        if (state_is_final(report->end.state))
            send_to(agents, peer, message_copy(MSG_FORGET_STEP, &report->key));
    send_to(agents, peer, (struct message){MSG_OK});
    return 0;
}

static void on_step_ended(struct agents *agents, int64_t peer, const struct step_report *report)
{
    const struct agent *agent = agent_of_peer(agents, peer);

    if (!agent || !agent->node)
        return; /* left over from an earlier connection; the hello will say it again */
    core_step_ended(agents->controller->core, agent->node, report, clock_wall_ms());
    send_to(agents, peer, message_copy(MSG_FORGET_STEP, &report->key));
}

static void on_message(void *owner, int64_t peer, const char *bytes, size_t length)
{
    struct agents *agents = owner;
    AUTO(message) message = {0};
    AUTO(error) err = {0};

    if (message_decode(&message, bytes, length, &err) < 0 ||
        (message.type == MSG_JOIN && on_join(agents, peer, message.body, &err) < 0) ||
        (message.type == MSG_HELLO && on_hello(agents, peer, message.body, &err) < 0)) {
        log_error("refusing an agent: %s", err.text);
        send_to(agents, peer, message_copy(MSG_ERROR, &(struct refusal){err.code, err.text}));
    } else if (message.type == MSG_STEP_ENDED) {
        on_step_ended(agents, peer, message.body);
    }
    controller_settle(agents->controller);
}

static void on_gone(void *owner, int64_t peer)
{
    struct agents *agents = owner;
    struct agent *agent = agent_of_peer(agents, peer);

    if (agent && agent->node) {
        log_warning("node %s is not responding; its jobs are left alone", agent->node);
        core_node_silent(agents->controller->core, agent->node, clock_wall_ms());
    }
    forget(agents, agent);
    controller_settle(agents->controller);
}

static int listen_locally(struct agents *agents, struct error *err)
{
    AUTO_FREE char *path =
        socket_short_path(agents->controller->layout.agent_socket, &agents->dir_fd, err);

    if (!path)
        return -1;

    AUTO_FREE char *address = str_format("ipc://%s", path);
    return hub_listen(agents->hub, address, err);
}

int agents_start(struct controller *controller, struct error *err)
{
    static const struct hub_handlers handlers = {on_message, on_gone};
    struct agents *agents = controller->agents = mem_zeroed(sizeof *agents);

    agents->controller = controller;
    agents->dir_fd = -1;
    agents->hub = hub_new(&controller->loop.uv, MESSAGE_MAX_BYTES, &handlers, agents, err);
    return agents->hub ? listen_locally(agents, err) : -1;
}

void agents_free(struct agents *agents)
{
    if (!agents)
        return;
    hub_free(agents->hub);
    fd_close_at(&agents->dir_fd);
    while (agents->all.count)
        forget(agents, agents->all.items);
    vec_free(&agents->all);
    free(agents);
}
