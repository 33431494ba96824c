#include "agent/agent.h"

#include <errno.h>
#include <sys/sysinfo.h>
#include <sys/utsname.h>
#include <sys/wait.h>

#include "agent/admission.h"
#include "agent/confinement.h"
#include "agent/forwarding.h"
#include "agent/steps.h"
#include "agent/stock.h"
#include "agent/tenants.h"
#include "base/crash.h"
#include "base/log.h"
#include "base/str.h"
#include "base/version.h"
#include "model/outline.h"
#include "os/clock.h"
#include "os/daemon.h"
#include "os/host.h"
#include "spool/spool.h"

void agent_send(struct agent *agent, enum message_type type, const void *body)
{
    AUTO(buf) text = {0};

    message_encode(&text, type, body);
    crash_point_for("agent/before-sending", message_name(type));
    uplink_send(agent->uplink, text.data, text.length);
    crash_point_for("agent/after-sending", message_name(type));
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
    if (admission_obstacle(agent->admission))
        return; /* the next connection's setup will be answered */

    struct hello hello = {agent->node, steps_report(agent->steps)};
    agent->hellos_sent++;
    agent_send(agent, MSG_HELLO, &hello);
    vec_free(&hello.steps);
    shortage_tell(agent);
    tenants_retell(agent->tenants);
}

static void on_accepted(struct agent *agent)
{
    admission_accepted(agent->admission);
    forwarding_follow_link(agent->forwarding);
}

static void on_files(struct agent *agent, const struct host_files *files)
{
    AUTO(error) err = {0};

    if (layout_write_conf(&agent->layout, files->conf ?: "", &err) < 0 ||
        layout_write_address(&agent->layout, files->address, &err) < 0) {
        log_error("%s", err.text);
        daemon_report(&agent->channel_fd, err.text);
    }
    on_accepted(agent);
    if (admission_role(agent->admission) == ROLE_LOGIN)
        daemon_report(&agent->channel_fd, NULL);
}

/* Features and weight are the controller's affair. The rest is checked like any other line. */
static void apply_own_line(const struct node_config *line, struct node_setup *setup)
{
    if (node_setup_is_configured(setup) ||
        !(line->cpus || line->mem_mib || line->tmp_mib || line->gres.count))
        return;

    AUTO(node_config) given = TAKE(setup->node);
    setup->node = node_config_copy(line);
    str_set(&setup->node.name, given.name);
}

static void on_setup(struct agent *agent, struct node_setup *setup)
{
    AUTO(error) err = {0};

    on_accepted(agent);
    apply_own_line(&agent->options.own_line, setup);
    node_setup_done(&agent->setup);
    agent->setup = TAKE(*setup);
    str_set(&agent->node.name, agent->setup.node.name);
    if (stock_follow_setup(agent->stock, &err) < 0)
        agent_fail(agent, err.text);
}

static void on_launch(struct agent *agent, struct launch *launch)
{
    AUTO(error) err = {0};

    /* One that crossed a hello is not in it, so the controller will decide about it afresh. */
    if (!agent->hellos_sent || agent->hellos_answered != agent->hellos_sent)
        return;
    if (outline_unfold(&launch->job.grants, &err) < 0 ||
        outline_unfold(&launch->step.grants, &err) < 0)
        log_error("%s", err.text);
    else
        steps_launch(agent->steps, launch);
}

static void on_connected(void *owner)
{
    struct agent *agent = owner;

    agent->hellos_sent = agent->hellos_answered = 0;
    admission_connected(agent->admission);
}

static void on_lost(void *owner, enum uplink_loss loss)
{
    struct agent *agent = owner;

    admission_lost(agent->admission, loss);
    forwarding_follow_link(agent->forwarding);
}

static void on_message(void *owner, const char *bytes, size_t length)
{
    struct agent *agent = owner;
    AUTO(message) message = {0};
    AUTO(error) err = {0};
    struct enclosure enclosure = message_split(bytes, &length);

    if (message_decode(&message, bytes, length, &err) < 0) {
        log_warning("%s", err.text);
        return;
    }
    log_detail("%s from the controller", message_name(message.type));
    crash_point_for("agent/on-hearing", message_name(message.type));
    switch (message.type) {
    case MSG_OK:
        agent->hellos_answered = MIN(agent->hellos_answered + 1, agent->hellos_sent);
        daemon_report(&agent->channel_fd, NULL);
        break;
    case MSG_ERROR:
        admission_refused(agent->admission, message.body);
        forwarding_follow_link(agent->forwarding);
        break;
    case MSG_ENROLLED:
        admission_enrolled(agent->admission, message.body);
        break;
    case MSG_FILES:
        on_files(agent, message.body);
        break;
    case MSG_FORWARDED_ANSWER:
        forwarding_answer(agent->forwarding, ((struct visitor *)message.body)->connection,
                          &enclosure);
        break;
    case MSG_SETUP:
        on_setup(agent, message.body);
        break;
    case MSG_RESUME_GPU:
        stock_resume_gpu(agent->stock, ((struct granted_gpu *)message.body)->uuid);
        break;
    case MSG_READ_GPUS:
        tenants_tell_readings(agent->tenants);
        break;
    case MSG_CHECK_HEALTH:
        health_check_run(&agent->health_check, &agent->setup, agent->layout.conf);
        break;
    case MSG_LAUNCH:
        on_launch(agent, message.body);
        break;
    case MSG_SIGNAL_STEP:
    case MSG_ADJUST_STEP:
    case MSG_MEASURE_STEP:
        steps_pass_on(agent->steps, &message);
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
    static const struct uplink_handlers handlers = {on_connected, on_lost, on_message};

    if (!(agent->uplink = uplink_new(&agent->loop.uv, PARCEL_MAX_BYTES, &handlers, agent, err)) ||
        admission_start(agent, err) < 0)
        return -1;
    if (admission_is_remote(agent->admission) && !(agent->forwarding = forwarding_new(agent, err)))
        return -1;
    return 0;
}

static int find_anchor(struct agent *agent, struct error *err)
{
    const char *pid_file = agent->options.anchor;

    if (!pid_file || (agent->anchor = daemon_find(pid_file, err)) > 0)
        return 0;
    return agent->anchor < 0 ? -1
                             : error_set(err, ESRCH,
                                         "no anchor has the pid file %s\nStart berth-jobs.service "
                                         "first, or `berth anchor %s`.",
                                         pid_file, pid_file);
}

int agent_start(struct agent *agent, struct error *err)
{
    const char *spool = agent->layout.spool_dir;

    loop_init(&agent->loop);
    uv_signal_init(&agent->loop.uv, &agent->child_ended);
    uv_signal_start(&agent->child_ended, on_child_ended, SIGCHLD);
    agent->child_ended.data = agent;
    health_check_init(&agent->health_check, &agent->loop.uv);
    shortage_init(agent);
    tenants_start(agent);
    describe_host(&agent->node);
    agent->name = str_copy(agent->options.node
                               ?: node_name_is_valid(agent->node.host) ? agent->node.host
                                                                       : "localhost");
    strv_add_all(&agent->node.own_features, agent->options.own_line.features.items);
    agent->node.own_weight = agent->options.own_line.weight;
    if (find_anchor(agent, err) < 0 || daemon_lock_dir(spool, err) < 0 ||
        spool_open(spool, &agent->node.spool_id, err) < 0)
        return -1;
    confinement_discover(agent->anchor, agent->node.spool_id, &agent->cgroup, &agent->able);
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
    tenants_free(agent->tenants);
    uplink_free(agent->uplink);
    forwarding_free(agent->forwarding);
    admission_free(agent->admission);
    free(agent->shortage.cause);
    free(agent->name);
    cgroup_done(&agent->cgroup);
    confinement_done(&agent->able);
    node_setup_done(&agent->setup);
    node_done(&agent->node);
}
