#include "cli/slurmd/service.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <unistd.h>

#include "base/str.h"
#include "cli/berth/daemons.h"
#include "conf/conf.h"
#include "os/daemon.h"
#include "os/file.h"
#include "os/host.h"
#include "os/socket.h"
#include "os/spawn.h"

int service_set_foreground(void *target, const char *value, struct error *err)
{
    (void)value, (void)err;
    ((struct service *)target)->foreground = true;
    return 0;
}

int service_set_notify(void *target, const char *value, struct error *err)
{
    ((struct service *)target)->notify = true;
    return service_set_foreground(target, value, err);
}

int service_set_verbose(void *target, const char *value, struct error *err)
{
    (void)value, (void)err;
    ((struct service *)target)->verbose = true;
    return 0;
}

static int open_channel(bool notify, struct error *err)
{
    const char *path = notify ? getenv("NOTIFY_SOCKET") : NULL;

    if (path)
        return socket_connect_datagrams(path, err);

    int fd = open("/dev/null", O_WRONLY | O_CLOEXEC);
    return fd < 0 ? error_sys(err, "cannot open /dev/null") : fd;
}

/* It also marks the directory as Berth's, before there is anything else in it. */
static int note_absence(const struct layout *layout, const char *name, struct error *err)
{
    AUTO_CLOSE int fd = layout_open_log(layout, name, err);

    if (fd >= 0)
        dprintf(fd, "process %d runs in the foreground, and logs to its standard error\n",
                getpid());
    return fd < 0 ? -1 : 0;
}

static int become(const struct service *service, const struct strv *command, struct error *err)
{
    int fd = open_channel(service->notify, err);

    if (fd < 0)
        return -1;
    unsetenv("NOTIFY_SOCKET");
    if (dup2(fd, SPAWN_CHANNEL_FD) >= 0 && fcntl(SPAWN_CHANNEL_FD, F_SETFD, 0) == 0)
        execvp(command->items[0], command->items);
    return error_sys(err, "cannot start %s", command->items[0]);
}

/* %h is the host's name and %n the node's. */
static char *fill_in(const char *pattern, const char *node)
{
    AUTO_FREE char *host = host_short_name();
    struct buf path = {0};

    for (const char *c = pattern; *c; c++) {
        if (str_after(c, "%h") || str_after(c, "%n"))
            buf_add_str(&path, *++c == 'n' && node ? node : host);
        else
            buf_add_char(&path, *c);
    }
    return buf_take(&path);
}

/* NULL if there is to be none: Slurm's default is only for the system's cluster. */
static char *pid_file_of(const struct startup *startup, const char *name, const char *conf)
{
    const char *copy = startup->place.layout.conf, *path = access(copy, F_OK) == 0 ? copy : conf;
    bool is_agent = str_equal(name, "agent");
    AUTO(config) config = {0};
    AUTO(findings) findings = {0};

    if (path)
        conf_read(path, &config, &findings);

    const char *pattern =
        is_agent ? config.settings.agent_pid_file : config.settings.controller_pid_file;
    if (pattern)
        return fill_in(pattern, startup->in_force.node);
    if (startup->place.dir || geteuid() != 0)
        return NULL;
    return str_copy(is_agent ? "/var/run/slurmd.pid" : "/var/run/slurmctld.pid");
}

int service_run(struct service *service, const char *name, struct strv *command, const char *conf,
                struct error *err)
{
    struct startup *startup = &service->startup;
    pid_t pid = daemons_find(&startup->place.layout, name, err);

    if (pid > 0)
        return error_set(err, EALREADY, "the %s is already running in %s, as process %d", name,
                         startup->place.layout.run_dir, pid);
    if (pid < 0)
        return -1;
    if (service->verbose)
        strv_add(command, "--verbose");
    if (service->foreground)
        return note_absence(&startup->place.layout, name, err) ?: startup_remember(startup, err) ?: become(service, command, err);
    if ((pid = daemons_start(&startup->place.layout, name, command, err)) < 0)
        return -1;

    AUTO_FREE char *own = layout_pid_file(&startup->place.layout, name);
    AUTO_FREE char *copy = pid_file_of(startup, name, conf);
    if (startup_remember(startup, err) == 0 && (!copy || daemon_copy_pid(own, copy, pid, err) == 0))
        return 0;
    kill(pid, SIGTERM);
    return -1;
}
