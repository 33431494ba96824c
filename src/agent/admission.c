#include "agent/admission.h"

#include <errno.h>

#include "base/log.h"
#include "base/str.h"
#include "net/srv.h"
#include "os/address.h"
#include "os/daemon.h"
#include "os/file.h"
#include "os/socket.h"
#include "proto/codec.h"

enum {
    JOIN_DEADLINE_MS = 10 * 1000,
    SERVICE_DEADLINE_MS = 2 * 1000,
};

/* What a joined host keeps. */
struct membership {
    struct ticket ticket;
    char *asked_name;
    char *name;
    enum role role;
};
RECORD(membership);

// clang-format off
SCHEMA(membership,
    RECORD_FIELD(membership, ticket, ticket),
    FIELD(membership, asked_name),
    FIELD(membership, name),
    ENUM_FIELD(membership, role, role_names));
// clang-format on

struct admission {
    struct agent *agent;
    struct membership membership; /* empty if there is none */
    struct ticket token;          /* empty if there is none, or once it has been used */
    char *new_key;                /* secret; set while the token is being used */
    char *place;                  /* the controller's, for messages; NULL on its own host */
    int dir_fd;                   /* keeps the local socket's short name valid */
    char *obstacle;
    char *key_refusal; /* what has made us turn to the token */
    uv_timer_t deadline;
};

static void set_obstacle(struct admission *admission, const char *text)
{
    if (!str_equal(text, admission->obstacle))
        log_warning("%s", text);
    str_set(&admission->obstacle, text);
}

static int use_token(struct admission *admission, struct error *err)
{
    if (!(admission->new_key = key_new_secret(err)))
        return -1;
    return uplink_connect(admission->agent->uplink, &admission->token, err);
}

static int use_own_key(struct admission *admission, struct error *err)
{
    return uplink_connect(admission->agent->uplink, &admission->membership.ticket, err);
}

/* Whoever runs `berth join` is waiting for an answer, whereas a service should outlast an outage.
 */
static void on_deadline(uv_timer_t *timer)
{
    struct admission *admission = timer->data;
    struct agent *agent = admission->agent;

    if (admission->new_key && !agent->options.as_service) {
        AUTO_FREE char *text =
            str_format("%s\nCheck that it runs and that no firewall is in the way. If this host "
                       "knows it by another address, make a token with `berth token --address`.",
                       admission->obstacle);

        agent_fail(agent, text);
        return;
    }
    log_warning("%s; still trying", admission->obstacle);
    daemon_report(&agent->channel_fd, NULL);
}

static void start_deadline(struct admission *admission)
{
    uv_timer_start(&admission->deadline, on_deadline,
                   admission->agent->options.as_service ? SERVICE_DEADLINE_MS : JOIN_DEADLINE_MS,
                   0);
}

static void stand_refused(struct admission *admission, int code, const char *why)
{
    struct agent *agent = admission->agent;
    bool passing = code == EBUSY && (!admission->new_key || agent->options.as_service);
    AUTO_FREE char *text = str_format("the controller refuses this host: %s", why);
    AUTO(error) err = {0};

    if (!admission->new_key && admission->token.host &&
        (code == EKEYREVOKED || code == EKEYREJECTED)) {
        set_obstacle(admission, text);
        str_move(&admission->key_refusal, str_copy_n(why, strcspn(why, "\n")));
        if (use_token(admission, &err) < 0)
            agent_fail(agent, err.text);
    } else if (admission->new_key && !passing) {
        if (admission->key_refusal)
            str_move(&text, str_format("the controller refuses this host: %s, and %s",
                                       admission->key_refusal, why));
        agent_fail(agent, text);
    } else {
        set_obstacle(admission, text);
        if (!passing)
            daemon_report(&agent->channel_fd, text);
    }
}

void admission_refused(struct admission *admission, const struct refusal *refusal)
{
    uplink_retry_later(admission->agent->uplink);
    stand_refused(admission, (int)refusal->code, refusal->text ?: "it gives no reason");
}

void admission_lost(struct admission *admission, enum uplink_loss loss)
{
    AUTO_FREE char *text = NULL;

    if (loss == UPLINK_DENIED) {
        stand_refused(admission, EKEYREJECTED,
                      admission->new_key
                          ? "the token is not one of its own\nCheck that it was copied whole, or "
                            "make another with `berth token`."
                          : "it does not know this host's key\nJoin again with a new token.");
    } else if (loss == UPLINK_UNVERIFIED) {
        text = str_format("what answers at %s does not have the controller's key\nIt is another "
                          "cluster, or one that has lost its state. Join with a token of its own.",
                          admission->place ?: "its socket");
        stand_refused(admission, EPERM, text);
    } else if (!admission->obstacle) {
        text = str_format(
            "the controller%s%s %s", admission->place ? " at " : "", admission->place ?: "",
            loss == UPLINK_SILENT ? "has fallen silent" : "has closed the connection");
        set_obstacle(admission, text);
        /* Whoever is starting us holds the lock that starting the controller takes. */
        if (admission->agent->channel_fd >= 0)
            start_deadline(admission);
    }
}

void admission_connected(struct admission *admission)
{
    struct agent *agent = admission->agent;
    AUTO_FREE char *key = admission->new_key ? key_public(admission->new_key, NULL) : NULL;

    agent_send(agent, key ? MSG_ENROL : MSG_JOIN,
               &(struct join){PROTOCOL_VERSION, agent->name, agent->node.agent_start_ms, key});
}

static int save_membership(const struct admission *admission, struct error *err)
{
    AUTO_FREE char *text = codec_to_text(&membership_schema, &admission->membership);

    return file_replace(admission->agent->layout.membership, text, 0600, true, err);
}

void admission_enrolled(struct admission *admission, const struct member *member)
{
    struct membership *membership = &admission->membership;
    AUTO(error) err = {0};

    if (!admission->new_key)
        return;
    membership_done(membership);
    *membership = (struct membership){TAKE(admission->token), str_copy(admission->agent->name),
                                      str_copy(member->name), member->role};
    str_move(&membership->ticket.secret_key, TAKE(admission->new_key));
    log_info("this host has joined the controller at %s as the %s host %s", admission->place,
             role_names[member->role], member->name ?: "");
    if (save_membership(admission, &err) < 0 || use_own_key(admission, &err) < 0)
        agent_fail(admission->agent, err.text);
}

void admission_accepted(struct admission *admission)
{
    if (admission->obstacle && admission->place)
        log_info("connected to the controller at %s", admission->place);
    free(TAKE(admission->obstacle));
    uv_timer_stop(&admission->deadline);
}

static int load_membership(struct admission *admission, struct error *err)
{
    const char *path = admission->agent->layout.membership;
    AUTO(error) problem = {0};
    AUTO_FREE char *text = file_read(path, &problem);

    if (!text)
        return problem.code == ENOENT ? 0 : error_set(err, problem.code, "%s", problem.text);
    if (codec_from_text(&membership_schema, text, &admission->membership, NULL) < 0 ||
        !ticket_is_valid(&admission->membership.ticket))
        return error_set(err, EINVAL, "%s is damaged\nRemove it, and join again with a new token.",
                         path);
    return 0;
}

/* A key is of no use with another cluster, or under another name. */
static int drop_useless_key(struct admission *admission, struct error *err)
{
    struct membership *membership = &admission->membership;
    const char *wanted = admission->agent->options.node;
    bool renamed = wanted && membership->name && !str_equal(wanted, membership->name) &&
                   !str_equal(wanted, membership->asked_name);

    if (renamed && !admission->token.host)
        return error_set(err, EINVAL, "this host has joined as %s; becoming %s takes a new token",
                         membership->name, wanted);
    if (renamed || (admission->token.host &&
                    !str_equal(admission->token.controller_key, membership->ticket.controller_key)))
        membership_done(membership);
    return 0;
}

/* The first that there is of --conf-server, slurmd's DNS record, the token and the last join. */
static int find_controller(struct admission *admission, struct error *err)
{
    const struct agent_options *options = &admission->agent->options;
    struct ticket *token = &admission->token, *own = &admission->membership.ticket;
    int64_t port = token->port ?: own->port;
    AUTO_FREE char *host = options->server       ? address_split(options->server, &port)
                           : options->as_service ? srv_look_up("_slurmctld._tcp", &port)
                                                 : NULL;

    if (options->server && !address_is_host(host))
        return error_set(err, EINVAL, "'%s' is not HOST or HOST:PORT", options->server);
    host = host ?: str_copy(token->host ?: own->host);
    admission->place = address_join(host, port);
    if (token->host) {
        str_set(&token->host, host);
        token->port = port;
    }
    if (!own->host || (str_equal(own->host, host) && own->port == port))
        return 0;
    str_set(&own->host, host);
    own->port = port;
    return save_membership(admission, err);
}

static int connect_locally(struct admission *admission, struct error *err)
{
    struct agent *agent = admission->agent;
    AUTO_FREE char *path = socket_short_path(agent->layout.agent_socket, &admission->dir_fd, err);

    if (!path)
        return -1;
    admission->obstacle = str_copy("this host's controller is not running");
    uplink_connect_locally(agent->uplink, path);
    return 0;
}

int admission_start(struct agent *agent, struct error *err)
{
    struct admission *admission = agent->admission = mem_zeroed(sizeof *admission);
    const char *token = agent->options.token;

    *admission = (struct admission){agent, .dir_fd = -1};
    uv_timer_init(&agent->loop.uv, &admission->deadline);
    admission->deadline.data = admission;
    if (load_membership(admission, err) < 0 ||
        (token && ticket_parse(token, &admission->token, err) < 0) ||
        drop_useless_key(admission, err) < 0)
        return -1;
    if ((token || admission->membership.ticket.host) && find_controller(admission, err) < 0)
        return -1;

    uv_update_time(&agent->loop.uv); /* DNS can take long */
    start_deadline(admission);
    if (!admission->place)
        return connect_locally(admission, err);
    admission->obstacle = str_format("the controller at %s does not answer", admission->place);
    return admission->membership.ticket.host ? use_own_key(admission, err)
                                             : use_token(admission, err);
}

void admission_free(struct admission *admission)
{
    if (!admission)
        return;
    membership_done(&admission->membership);
    ticket_done(&admission->token);
    fd_close_at(&admission->dir_fd);
    free(admission->new_key);
    free(admission->place);
    free(admission->obstacle);
    free(admission->key_refusal);
    free(admission);
}

bool admission_is_remote(const struct admission *admission)
{
    return admission->place;
}

const char *admission_obstacle(const struct admission *admission)
{
    return admission->obstacle;
}

enum role admission_role(const struct admission *admission)
{
    return admission->membership.role;
}
