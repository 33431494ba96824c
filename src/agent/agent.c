#include "agent/agent.h"

#include <sys/sysinfo.h>
#include <sys/utsname.h>
#include <sys/wait.h>

#include "agent/confinement.h"
#include "agent/steps.h"
#include "agent/stock.h"
#include "base/log.h"
#include "base/str.h"
#include "base/version.h"
#include "os/clock.h"
#include "os/daemon.h"
#include "os/host.h"
#include "os/socket.h"
#include "spool/spool.h"

void agent_send(struct agent *agent, enum message_type type, const void *body)
{
    AUTO(buf) text = {0};

    message_encode(&text, type, body);
    uplink_send(agent->uplink, text.data, text.length);
}

void agent_fail(struct agent *agent, const char *why)
{
    log_error("%s", why);
    daemon_report(&agent->channel_fd, why);
    agent->failed = true;
    uv_stop(&agent->loop.uv);
}

static void say_hello(struct agent *agent)
{
    struct hello hello = {agent->node, steps_report(agent->steps)};

    agent->hellos_sent++;
    agent_send(agent, MSG_HELLO, &hello);
    vec_free(&hello.steps);
}

static void on_setup(struct agent *agent, struct node_setup *setup)
{
    AUTO(error) err = {0};

    node_setup_done(&agent->setup);
    agent->setup = TAKE(*setup);
    str_set(&agent->node.name, agent->setup.node.name);
    if (stock_follow_setup(agent->stock, &err) < 0)
        agent_fail(agent, err.text);
}

static void on_connected(void *owner)
{
    struct agent *agent = owner;

    agent->hellos_sent = agent->hellos_answered = 0;
    agent_send(agent, MSG_JOIN, &(struct join){PROTOCOL_VERSION, agent->name});
}

static void on_refused(struct agent *agent, const struct refusal *refusal)
{
    log_error("the controller refuses this node: %s", refusal->text ?: "it gives no reason");
    daemon_report(&agent->channel_fd, refusal->text ?: "refused");
}

static void on_message(void *owner, const char *bytes, size_t length)
{
    struct agent *agent = owner;
    AUTO(message) message = {0};
    AUTO(error) err = {0};

    if (message_decode(&message, bytes, length, &err) < 0) {
        log_warning("%s", err.text);
        return;
    }
    switch (message.type) {
    case MSG_OK:
        agent->hellos_answered = MIN(agent->hellos_answered + 1, agent->hellos_sent);
        daemon_report(&agent->channel_fd, NULL);
        break;
    case MSG_ERROR:
        on_refused(agent, message.body);
        break;
    case MSG_SETUP:
        on_setup(agent, message.body);
        break;
    case MSG_RESUME_GPU:
        stock_resume_gpu(agent->stock, ((struct granted_gpu *)message.body)->uuid);
        break;
    case MSG_CHECK_HEALTH:
        health_check_run(&agent->health_check, &agent->setup, agent->layout.conf);
        break;
    case MSG_LAUNCH:
        /* One that crossed a hello is not in it, so the controller will decide about it afresh. */
        if (agent->hellos_sent && agent->hellos_answered == agent->hellos_sent)
            steps_launch(agent->steps, message.body);
        break;
    case MSG_SIGNAL_STEP:
        steps_signal(agent->steps, message.body);
        break;
    case MSG_FORGET_STEP:
        steps_forget(agent->steps, message.body);
        break;
    default:
        break;
    }
}

/* Sockets tell of supervisors' and probes' ends, since a new agent is not their parent. */
static void on_child_ended(uv_signal_t *handle, int signal)
{
    struct agent *agent = handle->data;
    pid_t pid;
    int status;

    (void)signal;
    while ((pid = waitpid(-1, &status, WNOHANG)) > 0)
        health_check_reaped(&agent->health_check, pid, status);
}

static void describe_host(struct node *node)
{
    struct utsname names;
    struct sysinfo system;

    uname(&names);
    sysinfo(&system);
    node->host = host_short_name();
    node->boot_id = host_boot_id();
    node->version = str_copy(BERTH_VERSION);
    node->arch = str_copy(names.machine);
    node->os = str_format("%s %s %s", names.sysname, names.release, names.version);
    node->agent_start_ms = clock_wall_ms();
    node->boot_ms = node->agent_start_ms - system.uptime * 1000;
}

static int connect_controller(struct agent *agent, struct error *err)
{
    static const struct uplink_handlers handlers = {on_connected, on_message};
    AUTO_FREE char *path =
        socket_short_path(agent->layout.agent_socket, &agent->uplink_dir_fd, err);

    if (!path ||
        !(agent->uplink = uplink_new(&agent->loop.uv, MESSAGE_MAX_BYTES, &handlers, agent, err)))
        return -1;

    AUTO_FREE char *address = str_format("ipc://%s", path);
    return uplink_connect(agent->uplink, address, err);
}

int agent_start(struct agent *agent, struct error *err)
{
    const char *spool = agent->layout.spool_dir;

    agent->uplink_dir_fd = -1;
    loop_init(&agent->loop);
    uv_signal_init(&agent->loop.uv, &agent->child_ended);
    uv_signal_start(&agent->child_ended, on_child_ended, SIGCHLD);
    agent->child_ended.data = agent;
    health_check_init(&agent->health_check, &agent->loop.uv);
    describe_host(&agent->node);
    if (!agent->name)
        agent->name =
            str_copy(node_name_is_valid(agent->node.host) ? agent->node.host : "localhost");
    if (daemon_lock_dir(spool, err) < 0 || spool_open(spool, &agent->node.spool_id, err) < 0)
        return -1;
    confinement_discover(agent->node.spool_id, &agent->cgroup, &agent->able);
    if (connect_controller(agent, err) < 0 || steps_start(agent, err) < 0)
        return -1;
    stock_start(agent, say_hello);
    return 0;
}

void agent_stop(struct agent *agent)
{
    loop_done(&agent->loop);
    stock_free(agent->stock);
    steps_free(agent->steps);
    uplink_free(agent->uplink);
    fd_close_at(&agent->uplink_dir_fd);
    cgroup_done(&agent->cgroup);
    confinement_done(&agent->able);
    node_setup_done(&agent->setup);
    node_done(&agent->node);
}
