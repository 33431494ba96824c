/* `berth up`: starts whichever of the daemons is not running. */
#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/str.h"
#include "cli/berth/daemons.h"
#include "cli/berth/place.h"
#include "cli/berth/scope.h"
#include "cli/berth/subcommands.h"
#include "cli/berth/up_options.h"
#include "cli/berth/welcome.h"
#include "cli/client.h"
#include "cli/say.h"
#include "os/clock.h"
#include "os/file.h"
#include "os/host.h"
#include "os/spawn.h"

enum {
    REGISTER_TIMEOUT_MS = 30 * 1000
};

struct up {
    struct place place;
    struct up_options given;
    struct up_options in_force; /* those of the daemons, which stand until others are given */
    bool detach;
    char *own_dir;
    pid_t controller; /* these two: if this command started it */
    pid_t agent;
};

static void up_done(struct up *up)
{
    place_done(&up->place);
    up_options_done(&up->given);
    up_options_done(&up->in_force);
    free(up->own_dir);
}

static int set_conf(void *target, const char *value, struct error *err)
{
    struct up *up = target;

    str_move(&up->given.conf,
             str_equal(value, "none") ? str_copy(value) : file_absolute(value, err));
    return up->given.conf ? 0 : -1;
}

static int set_node(void *target, const char *value, struct error *err)
{
    if (!node_name_is_valid(value))
        return error_set(err, ERANGE,
                         "--node takes up to 64 letters, digits, '.', '_' and '-', not '%s'",
                         value);
    str_set(&((struct up *)target)->given.node, value);
    return 0;
}

static int set_simulated_gpus(void *target, const char *value, struct error *err)
{
    if (!str_to_int(value, 0, SIMULATED_GPUS_MAX, &(int64_t){0}))
        return error_set(err, ERANGE, "--simulate-gpus takes a number from 0 to %d, not '%s'",
                         SIMULATED_GPUS_MAX, value);
    str_set(&((struct up *)target)->given.simulate_gpus, value);
    return 0;
}

static int set_detach(void *target, const char *value, struct error *err)
{
    (void)value, (void)err;
    ((struct up *)target)->detach = true;
    return 0;
}

static const struct option_row rows[] = {
    {"detach", 0, NULL, set_detach, "return once the node is ready, and leave it running"},
    {"conf", 0, "FILE", set_conf, "read this slurm.conf, and the files beside it; or `none`"},
    DIR_OPTION,
    {"node", 0, "NAME", set_node, "the node's name, instead of the host's"},
    {"simulate-gpus", 0, "N", set_simulated_gpus, "add N placeholder GPUs of type `simulated`"},
    {"listen", 0, "ADDR:PORT"},
    {0},
};

static const struct command_line command_line = {
    .usage = "berth up [OPTION]...",
    .summary =
        "Start this machine's controller and agent, or whichever is not running. As root the\n"
        "cluster is for every user and GPUs are fenced; otherwise it is your own.\n"
        "--conf, --node and --simulate-gpus are remembered until they are given again.",
    .examples = "  sudo berth up --detach\n"
                "  berth up --dir /var/tmp/try-berth --simulate-gpus 2\n",
    .rows = rows,
    .is_berth = true,
};

/* Giving `blank` is the same as never having given the option. */
static const char *settle_option(const char *name, const char *given, char **in_force,
                                 const char *blank)
{
    if (given)
        str_set(in_force, str_equal(given, blank) ? NULL : given);
    else if (*in_force)
        say("starting with --%s %s, as before", name, *in_force);
    return *in_force;
}

static void controller_command(struct up *up, struct strv *command)
{
    strv_addf(command, "%s/berth-controller", up->own_dir);
    if (up->place.dir)
        strv_addf(command, "--dir=%s", up->place.layout.run_dir);
    if (settle_option("conf", up->given.conf, &up->in_force.conf, "none"))
        strv_addf(command, "--conf=%s", up->in_force.conf);
}

static void agent_command(struct up *up, struct strv *command)
{
    AUTO_FREE char *host = host_short_name();

    scope_add_launcher(command);
    strv_addf(command, "%s/berth-agent", up->own_dir);
    if (up->place.dir)
        strv_addf(command, "--dir=%s", up->place.layout.run_dir);
    if (settle_option("node", up->given.node, &up->in_force.node, host))
        strv_addf(command, "--node=%s", up->in_force.node);
    if (settle_option("simulate-gpus", up->given.simulate_gpus, &up->in_force.simulate_gpus, "0"))
        strv_addf(command, "--simulate-gpus=%s", up->in_force.simulate_gpus);
}

static int ensure(struct up *up, const char *name, void (*make_command)(struct up *, struct strv *),
                  pid_t *started, struct error *err)
{
    pid_t running = daemons_find(&up->place.layout, name, err);
    AUTO(strv) command = {0};

    if (running)
        return running < 0 ? -1 : 0;
    make_command(up, &command);
    *started = daemons_start(&up->place.layout, name, &command, err);
    return *started < 0 ? -1 : 0;
}

static bool ask_controller(const struct up *up, struct cluster_status *cluster)
{
    AUTO(client) client = client_open(up->place.layout.run_dir);
    AUTO(error) ignored = {0};

    return client_call(&client, MSG_LIST_NODES, NULL, MSG_CLUSTER, cluster, &ignored) == 0;
}

/* No other node can have joined. */
static const struct node_status *own_node(const struct cluster_status *cluster)
{
    vec_each (status, &cluster->nodes)
        if (status->ready)
            return status;
    return NULL;
}

/* It goes round again because a daemon that was just killed can still seem to be running. */
static int bring_up(struct up *up, struct cluster_status *cluster, struct error *err)
{
    int64_t deadline_ms = 0;

    for (;; clock_sleep(2)) {
        pid_t agent_before = up->agent; /* an answer from before it started is not about it */

        cluster_status_done(cluster);
        if (ensure(up, "controller", controller_command, &up->controller, err) < 0)
            return -1;
        if (ask_controller(up, cluster)) {
            if (ensure(up, "agent", agent_command, &up->agent, err) < 0)
                return -1;
            if (up->agent == agent_before && own_node(cluster))
                return 0;
        }
        deadline_ms = deadline_ms ?: clock_steady_ms() + REGISTER_TIMEOUT_MS;
        if (clock_until(deadline_ms) == 0)
            return error_set(err, ETIMEDOUT, "the node is not ready after %d s; see the logs in %s",
                             REGISTER_TIMEOUT_MS / 1000, up->place.layout.log_dir);
    }
}

/* Two at once could each start one daemon, fail on the other, and stop theirs. */
static int bring_up_alone(struct up *up, struct cluster_status *cluster, struct error *err)
{
    const struct layout *layout = &up->place.layout;
    AUTO_CLOSE int lock_fd = open(layout->agent_dir, O_RDONLY | O_DIRECTORY | O_CLOEXEC);

    if (lock_fd < 0 || flock(lock_fd, LOCK_EX) < 0)
        return error_sys(err, "cannot lock %s", layout->agent_dir);
    if (up_options_load(layout, &up->in_force, err) < 0 || bring_up(up, cluster, err) < 0)
        return -1;
    return up->controller || up->agent ? up_options_save(layout, &up->in_force, err) : 0;
}

static void say_if_unapplied(const char *name, const char *given, const char *in_force,
                             pid_t started)
{
    if (!started && given && !str_equal(given, in_force))
        say("--%s takes effect only after `berth down`: its daemon was running already", name);
}

static void say_warnings(const struct up *up)
{
    AUTO(client) client = client_open(up->place.layout.run_dir);
    AUTO(config_report) report = {0};
    AUTO(error) ignored = {0}; /* they are in the log too */

    client_call(&client, MSG_SHOW_CONFIG, NULL, MSG_CONFIG, &report, &ignored);
    vec_each (warning, &report.warnings)
        say("warning: %s", *warning);
}

static void stop_own_daemons(const struct up *up)
{
    if (up->controller > 0)
        kill(up->controller, SIGTERM);
    if (up->agent > 0)
        kill(up->agent, SIGTERM);
}

/* Returns whether it stopped because it was told to. */
static bool note_end(const struct up *up, const char *name, pid_t *pid)
{
    int status;

    if (*pid <= 0 || waitpid(*pid, &status, WNOHANG) != *pid)
        return true;
    *pid = 0;
    if (status != 0)
        say_error("the %s has died; see %s/%s.log. Another `berth up` starts it again.", name,
                  up->place.layout.log_dir, name);
    return status == 0;
}

static int stay_with_daemons(struct up *up)
{
    sigset_t signals;
    bool clean = true;

    sigemptyset(&signals);
    sigaddset(&signals, SIGINT);
    sigaddset(&signals, SIGTERM);
    sigaddset(&signals, SIGHUP);
    sigaddset(&signals, SIGCHLD);
    sigprocmask(SIG_BLOCK, &signals, NULL);
    fflush(stdout);
    for (;;) {
        clean &= note_end(up, "controller", &up->controller);
        clean &= note_end(up, "agent", &up->agent);
        if (up->controller <= 0 && up->agent <= 0)
            return !clean;

        int signal = sigwaitinfo(&signals, NULL);
        if (signal == SIGINT || signal == SIGTERM)
            stop_own_daemons(up);
        if (signal == SIGHUP && up->controller > 0)
            kill(up->controller, SIGHUP);
    }
}

int berth_up_main(int argc, char **argv)
{
    AUTO(up) up = {0};
    AUTO(cluster_status) cluster = {0};
    AUTO(error) err = {0};

    if (!place_parse(&command_line, argc, argv, &up.place, false))
        return 1;
    umask(022);
    scope_prepare();
    if (!(up.own_dir = spawn_own_dir(&err)) || layout_create(&up.place.layout, &err) < 0 ||
        bring_up_alone(&up, &cluster, &err) < 0) {
        stop_own_daemons(&up);
        return say_error("%s", err.text);
    }
    say_if_unapplied("conf", up.given.conf, up.in_force.conf ?: "none", up.controller);
    say_if_unapplied("node", up.given.node, up.in_force.node ?: own_node(&cluster)->node.name,
                     up.agent);
    say_if_unapplied("simulate-gpus", up.given.simulate_gpus, up.in_force.simulate_gpus ?: "0",
                     up.agent);
    if (up.controller)
        say_warnings(&up);

    bool started = up.controller || up.agent;
    welcome_print(&up.place, up.own_dir, &cluster, own_node(&cluster), started,
                  started && !up.detach);
    return up.detach ? 0 : stay_with_daemons(&up);
}
