#include "cli/berth/startup.h"

#include <errno.h>
#include <fcntl.h>
#include <pwd.h>
#include <signal.h>
#include <stdio.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/str.h"
#include "cli/berth/daemons.h"
#include "cli/berth/scope.h"
#include "cli/berth/welcome.h"
#include "cli/clusters.h"
#include "cli/say.h"
#include "client/client.h"
#include "conf/conf.h"
#include "os/address.h"
#include "os/clock.h"
#include "os/daemon.h"
#include "os/file.h"
#include "os/host.h"
#include "os/spawn.h"

enum {
    REGISTER_TIMEOUT_MS = 30 * 1000,
    SETTLE_MS = 1000, /* by when an agent that was just killed is seen to be gone */
};

void startup_done(struct startup *up)
{
    place_done(&up->place);
    up_options_done(&up->given);
    up_options_done(&up->in_force);
    free(up->token);
    free(up->anchor);
    free(up->own_dir);
    fd_close_at(&up->lock_fd);
}

int startup_set_conf(void *target, const char *value, struct error *err)
{
    struct startup *up = target;

    str_move(&up->given.conf,
             str_equal(value, "none") ? str_copy(value) : file_absolute(value, err));
    return up->given.conf ? 0 : -1;
}

int startup_set_node(void *target, const char *value, struct error *err)
{
    if (!node_name_is_valid(value))
        return error_set(err, ERANGE,
                         "--node takes up to 64 letters, digits, '.', '_' and '-', not '%s'",
                         value);
    str_set(&((struct startup *)target)->given.node, value);
    return 0;
}

int startup_set_simulated_gpus(void *target, const char *value, struct error *err)
{
    if (!str_to_int(value, 0, SIMULATED_GPUS_MAX, &(int64_t){0}))
        return error_set(err, ERANGE, "--simulate-gpus takes a number from 0 to %d, not '%s'",
                         SIMULATED_GPUS_MAX, value);
    str_set(&((struct startup *)target)->given.simulate_gpus, value);
    return 0;
}

int startup_set_detach(void *target, const char *value, struct error *err)
{
    (void)value, (void)err;
    ((struct startup *)target)->detach = true;
    return 0;
}

int startup_set_listen(void *target, const char *value, struct error *err)
{
    struct startup *up = target;
    int64_t port = 0;
    AUTO_FREE char *whole = str_format("%s%s", *value == ':' ? "*" : "", value);
    AUTO_FREE char *host = address_split(whole, &port);

    if (str_equal(value, "none") || str_equal(value, "auto")) {
        str_set(&up->given.listen, value);
        return 0;
    }
    if (!host || !port)
        return error_set(err, ERANGE,
                         "--listen takes ADDR:PORT, as in 10.0.0.1:6817 or '*:6817', not '%s'",
                         value);

    AUTO_FREE char *address = address_is_wildcard(host) ? str_copy(host) : address_resolve(host);
    if (!address)
        return error_set(err, ERANGE, "--listen: no address is known for '%s'", host);
    str_move(&up->given.listen, address_join(address, port));
    return 0;
}

int startup_set_token_file(void *target, const char *value, struct error *err)
{
    AUTO_FREE char *text = file_read(value, err);
    AUTO(strv) words = {0};
    struct stat status;

    if (!text)
        return -1;
    strv_split(&words, text, " \t\r\n");
    if (words.count != 1)
        return error_set(err, ERANGE, "%s must hold a join token, and nothing else", value);
    if (stat(value, &status) == 0 && S_ISREG(status.st_mode) && (status.st_mode & S_IROTH))
        say("warning: every user can read %s, and so join a host; `chmod 600` it", value);
    str_set(&((struct startup *)target)->token, words.items[0]);
    return 0;
}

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

int startup_controller_command(struct startup *up, struct strv *command, struct error *err)
{
    const char *node = up->given.node ?: up->in_force.node;

    if (layout_has_joined(&up->place.layout))
        return error_set(err, EEXIST,
                         "this host has joined a cluster whose controller is elsewhere\n"
                         "To leave it, run `berth down` and remove %s. Or use another --dir.",
                         up->place.layout.membership);
    strv_addf(command, "%s/berth-controller", up->own_dir);
    if (up->place.dir)
        strv_addf(command, "--dir=%s", up->place.layout.run_dir);
    if (settle_option("conf", up->given.conf, &up->in_force.conf, "none"))
        strv_addf(command, "--conf=%s", up->in_force.conf);
    if (settle_option("listen", up->given.listen, &up->in_force.listen, "auto"))
        strv_addf(command, "--listen=%s", up->in_force.listen);
    if (node)
        strv_addf(command, "--node=%s", node);
    if (up->place.layout.is_shared && up->place.layout.owner != 0)
        strv_addf(command, "--user=%u", up->place.layout.owner);
    return 0;
}

int startup_agent_command(struct startup *up, struct strv *command, struct error *err)
{
    AUTO_FREE char *host = host_short_name();

    if (up->place.layout.is_shared && geteuid() != 0)
        return error_set(err, EPERM,
                         "the cluster in %s is for all users, so its agent needs root\n"
                         "Start it as root. This user can start the controller, with slurmctld.",
                         up->place.layout.run_dir);
    if (up->token)
        setenv(DAEMON_TOKEN_VARIABLE, up->token, true);
    else
        unsetenv(DAEMON_TOKEN_VARIABLE);
    if (!up->anchor)
        scope_add_launcher(command);
    strv_addf(command, "%s/berth-agent", up->own_dir);
    if (up->place.dir)
        strv_addf(command, "--dir=%s", up->place.layout.run_dir);
    if (up->anchor)
        strv_addf(command, "--anchor=%s", up->anchor);
    if (settle_option("node", up->given.node, &up->in_force.node, host))
        strv_addf(command, "--node=%s", up->in_force.node);
    if (settle_option("simulate-gpus", up->given.simulate_gpus, &up->in_force.simulate_gpus, "0"))
        strv_addf(command, "--simulate-gpus=%s", up->in_force.simulate_gpus);
    return 0;
}

void startup_heed_slurm_user(struct startup *up, const char *conf)
{
    AUTO(config) config = {0};
    AUTO(findings) findings = {0};
    struct stat status;

    /* A large file takes a while to read, and mostly it could change nothing. */
    if (!conf || !up->place.dir || stat(up->place.layout.data_dir, &status) < 0 || !status.st_uid)
        return;
    conf_read(conf, &config, &findings);

    const struct passwd *user = getpwnam(config.settings.admin_user ?: "root");
    if (user)
        layout_entrust(&up->place.layout, user->pw_uid);
}

int startup_begin(struct startup *up, struct error *err)
{
    const struct layout *layout = &up->place.layout;

    umask(022);
    if (!(up->own_dir = spawn_own_dir(err)) || layout_create(layout, err) < 0)
        return -1;
    up->lock_fd = open(layout->agent_dir, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    if (up->lock_fd < 0 || flock(up->lock_fd, LOCK_EX) < 0)
        return error_sys(err, "cannot lock %s", layout->agent_dir);
    return up_options_load(layout, &up->in_force, err);
}

int startup_remember(struct startup *up, struct error *err)
{
    AUTO_CLOSE int lock_fd = fd_take(&up->lock_fd);

    (void)lock_fd;
    return up_options_save(&up->place.layout, &up->in_force, err);
}

static int ensure(struct startup *up, const char *name,
                  __typeof__(startup_agent_command) *make_command, pid_t *started,
                  struct error *err)
{
    pid_t running = daemons_find(&up->place.layout, name, err);
    AUTO(strv) command = {0};

    if (running)
        return running < 0 ? -1 : 0;
    if (make_command(up, &command, err) < 0)
        return -1;
    *started = daemons_start(&up->place.layout, name, &command, err);
    return *started < 0 ? -1 : 0;
}

static int ask_controller(const struct startup *up, struct cluster_status *cluster,
                          struct error *err)
{
    AUTO(client) client = client_open(up->place.layout.run_dir);

    cluster_status_done(cluster);
    if (clusters_load_outline(&client, cluster, err) < 0)
        return -1;

    struct node_query own = {{&cluster->own_node, 1}};
    return cluster->own_node ? clusters_add_nodes(&client, &own, cluster, err) : 0;
}

/* NULL until it is ready. */
static const struct node_status *own_node(const struct cluster_status *cluster)
{
    vec_each (status, &cluster->nodes)
        if (status->ready && str_equal(status->node.name, cluster->own_node))
            return status;
    return NULL;
}

static int check_deadline(const struct startup *up, int64_t *deadline_ms, struct error *err)
{
    *deadline_ms = *deadline_ms ?: clock_steady_ms() + REGISTER_TIMEOUT_MS;
    if (clock_until(*deadline_ms) > 0)
        return 0;
    return error_set(err, ETIMEDOUT, "the node is not ready after %d s; see the logs in %s",
                     REGISTER_TIMEOUT_MS / 1000, up->place.layout.log_dir);
}

/* It goes round again because a daemon that was just killed can still seem to be running. */
static int bring_up(struct startup *up, struct cluster_status *cluster, struct error *err)
{
    for (int64_t deadline_ms = 0;; clock_sleep(2)) {
        pid_t agent_before = up->agent; /* an answer from before it started is not about it */
        AUTO(error) ignored = {0};

        if (ensure(up, "controller", startup_controller_command, &up->controller, err) < 0)
            return -1;
        if (ask_controller(up, cluster, &ignored) == 0) {
            if (ensure(up, "agent", startup_agent_command, &up->agent, err) < 0)
                return -1;
            if (up->agent == agent_before && own_node(cluster))
                return 0;
        }
        if (check_deadline(up, &deadline_ms, err) < 0)
            return -1;
    }
}

/* If the agent runs but cannot reach its controller, `absence` says why. */
static int bring_in(struct startup *up, struct cluster_status *cluster, struct error *absence,
                    struct error *err)
{
    int64_t settled_ms = clock_steady_ms() + SETTLE_MS;

    if (layout_has_controller(&up->place.layout))
        return error_set(err, EEXIST,
                         "%s holds a controller's state, so it cannot join another\n"
                         "Run `berth down` and move it away, or use another --dir.",
                         up->place.layout.state_dir);
    for (int64_t deadline_ms = 0;; clock_sleep(2)) {
        error_done(absence);
        if (ensure(up, "agent", startup_agent_command, &up->agent, err) < 0)
            return -1;

        int result = ask_controller(up, cluster, absence);
        if (result == 0 ? own_node(cluster) || !cluster->own_node : !clock_until(settled_ms))
            return 0;
        if (check_deadline(up, &deadline_ms, err) < 0)
            return -1;
    }
}

static void say_if_unapplied(const char *name, const char *given, const char *in_force,
                             pid_t started)
{
    if (!started && given && !str_equal(given, in_force))
        say("--%s takes effect only after `berth down`: its daemon was running already", name);
}

static void say_warnings(const struct startup *up)
{
    AUTO(client) client = client_open(up->place.layout.run_dir);
    AUTO(config_report) report = {0};
    AUTO(error) ignored = {0}; /* they are in the log too */

    client_call(&client, MSG_SHOW_CONFIG, NULL, MSG_CONFIG, &report, &ignored);
    vec_each (warning, &report.warnings)
        say("warning: %s", *warning);
}

static void stop_own_daemons(const struct startup *up)
{
    if (up->controller > 0)
        kill(up->controller, SIGTERM);
    if (up->agent > 0)
        kill(up->agent, SIGTERM);
}

/* Returns whether it stopped because it was told to. */
static bool note_end(const struct startup *up, const char *name, pid_t *pid)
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

static int stay_with_daemons(struct startup *up)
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

static void say_what_is_unapplied(const struct startup *up, const struct cluster_status *cluster)
{
    say_if_unapplied("conf", up->given.conf, up->in_force.conf ?: "none", up->controller);
    say_if_unapplied("listen", up->given.listen, up->in_force.listen ?: "auto", up->controller);
    say_if_unapplied("node", up->given.node, up->in_force.node ?: cluster->own_node, up->agent);
    say_if_unapplied("simulate-gpus", up->given.simulate_gpus, up->in_force.simulate_gpus ?: "0",
                     up->agent);
    if (up->token && !up->agent)
        say("the token was not used: this host's agent was running already\n"
            "If the host needs a new key, run `berth down` and join again; running jobs go on.");
}

int startup_run(struct startup *up)
{
    AUTO(cluster_status) cluster = {0};
    AUTO(error) absence = {0};
    AUTO(error) err = {0};
    bool joins =
        up->token || (layout_has_joined(&up->place.layout) && !up->given.conf && !up->given.listen);

    if (geteuid() == 0)
        startup_heed_slurm_user(up, up->given.conf);
    scope_prepare();
    if (startup_begin(up, &err) < 0 ||
        (joins ? bring_in(up, &cluster, &absence, &err) : bring_up(up, &cluster, &err)) < 0 ||
        ((up->controller || up->agent) && startup_remember(up, &err) < 0)) {
        stop_own_daemons(up);
        return say_error("%s", err.text);
    }
    fd_close_at(&up->lock_fd);
    say_what_is_unapplied(up, &cluster);
    if (up->controller)
        say_warnings(up);

    bool started = up->controller || up->agent;
    if (absence.text)
        say_error("%s\nThe agent is running, and goes on trying.", absence.text);
    else
        welcome_print(&(struct welcome){&up->place, up->own_dir, &cluster, own_node(&cluster),
                                        joins, started, started && !up->detach});
    return up->detach || !started ? absence.text != NULL : stay_with_daemons(up);
}
