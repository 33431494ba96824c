#include "supervisor/relay.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/crash.h"
#include "base/str.h"
#include "os/clock.h"
#include "os/socket.h"
#include "os/spawn.h"
#include "supervisor/confine.h"
#include "supervisor/task.h"
#include "supervisor/watch.h"

enum {
    LAST_WORDS_MS = 3000, /* once the step has been told to end */
};

/* It is opened first, since the user may be unable to enter the directory. */
static int open_program(struct error *err)
{
    AUTO_FREE char *dir = spawn_own_dir(err);

    if (!dir)
        return -1;

    AUTO_FREE char *path = str_format("%s/berth-relay", dir);
    int fd = open(path, O_PATH | O_CLOEXEC);
    return fd < 0 ? error_sys(err, "cannot open %s", path) : fd;
}

/* Leaves it its channel, and nothing else of the supervisor's. */
static int execute(const struct supervisor *supervisor, int channel_fd, struct error *err)
{
    int null_fd = open("/dev/null", O_RDWR | O_CLOEXEC);

    dup2(channel_fd, SPAWN_CHANNEL_FD);
    for (int fd = STDIN_FILENO; fd <= STDERR_FILENO; fd++)
        if (dup2(null_fd, fd) < 0)
            return error_sys(err, "cannot set up standard input and output");
    closefrom(SPAWN_CHANNEL_FD + 1);
    task_shed_daemon_traits();

    int program_fd = open_program(err);
    if (program_fd < 0 || cgroup_join(&supervisor->relay_cgroup, err) < 0 ||
        identity_assume(&supervisor->user, err) < 0)
        return -1;
    fexecve(program_fd, (char *[]){"berth-relay", "proxy", NULL}, (char *[]){NULL});
    return error_sys(err, "cannot run berth-relay");
}

static _Noreturn void become_parent_of_relay(const struct supervisor *supervisor, int channel_fd)
{
    struct error err = {0};
    pid_t pid = fork();

    if (pid == 0 && execute(supervisor, channel_fd, &err) < 0)
        frame_send(SPAWN_CHANNEL_FD, MSG_ERROR, &(struct refusal){err.code, err.text}, NULL);
    _exit(pid < 0);
}

static int fork_orphan(const struct supervisor *supervisor, int channel_fd, struct error *err)
{
    int status = 0;

    prctl(PR_SET_CHILD_SUBREAPER, false);
    pid_t pid = fork();
    if (pid == 0)
        become_parent_of_relay(supervisor, channel_fd);
    bool forked = pid > 0 && waitpid(pid, &status, 0) == pid && status == 0;
    prctl(PR_SET_CHILD_SUBREAPER, true);
    crash_point("supervisor/after-relay");
    return forked ? 0 : error_set(err, EAGAIN, "cannot fork the step's relay");
}

int relay_start(struct supervisor *supervisor, const struct relay_order *order, struct error *err)
{
    int ends[2];

    supervisor->has_relay = true;
    supervisor->relay_cgroup = confine_relay_name(&supervisor->plan);
    if (confine_create(&supervisor->plan, supervisor->filter_fd, &supervisor->relay_cgroup, err) <
            0 ||
        socket_pair(ends, err) < 0)
        return -1;

    AUTO_CLOSE int theirs = ends[1];
    supervisor->srun.fd = ends[0];
    link_send(&supervisor->srun, MSG_RELAY, order);
    return fork_orphan(supervisor, theirs, err);
}

static void await_exit(struct supervisor *supervisor)
{
    struct link *link = &supervisor->srun;

    while (link->fd >= 0 && watch_for_srun(supervisor))
        link_discard(link);

    int64_t deadline_ms = clock_steady_ms() + LAST_WORDS_MS;
    while (link->fd >= 0 && clock_until(deadline_ms)) {
        poll((struct pollfd[]){link_pollfd(link)}, 1, clock_until(deadline_ms));
        link_flush(link);
        link_discard(link);
    }
    link_done(link);
}

static void remove_relay(struct supervisor *supervisor)
{
    watch_until_empty(supervisor, &supervisor->relay_cgroup);
    confine_remove(&supervisor->plan, &supervisor->relay_cgroup);
}

void relay_dismiss(struct supervisor *supervisor)
{
    if (!supervisor->has_relay)
        return;
    link_send(&supervisor->srun, MSG_STEP_DONE, &supervisor->end);
    await_exit(supervisor);
    remove_relay(supervisor);
}

void relay_recover(struct supervisor *supervisor)
{
    supervisor->relay_cgroup = confine_relay_name(&supervisor->plan);
    remove_relay(supervisor);
}
