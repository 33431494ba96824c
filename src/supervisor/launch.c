#include "supervisor/launch.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/str.h"
#include "os/clock.h"
#include "os/file.h"
#include "os/socket.h"
#include "supervisor/task.h"
#include "supervisor/watch.h"

enum {
    CONNECT_TIMEOUT_MS = 1000
};

static int write_script(const struct supervisor *supervisor, const char *path, const char *script,
                        struct error *err)
{
    AUTO_CLOSE int fd = open(path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0500);

    if (fd < 0 || file_write_all(fd, script, strlen(script)) < 0 ||
        fchown(fd, supervisor->user.uid, (gid_t)-1) < 0)
        return error_sys(err, "cannot write %s", path);
    return 0;
}

static int learn_from_plan(struct supervisor *supervisor, struct error *err)
{
    struct launch *launch = &supervisor->plan.launch;
    AUTO(payload) payload = TAKE(launch->payload);
    AUTO_FREE char *path = spool_script(supervisor->dir);
    struct run_request *run = &supervisor->run;

    if (!payload.script)
        return error_set(err, ENOENT, "the controller could not read its script; see its log");
    *run = (struct run_request){
        {.env = TAKE(payload.env), .umask = payload.umask, .limits = TAKE(payload.limits)},
        str_copy(launch->job.spec.work_dir),
    };
    strv_add(&run->payload.args, path);
    strv_add_all(&run->payload.args, payload.args.items);
    return write_script(supervisor, path, payload.script, err);
}

static int receive_command(struct supervisor *supervisor, struct error *err)
{
    AUTO(message) message = {0};
    struct run_request *run = &supervisor->run;

    while (!link_receive(&supervisor->srun, &message))
        if (supervisor->srun.fd < 0 || !watch_for_srun(supervisor))
            return error_set(err, ECONNRESET, "it went away");
    if (message.type == MSG_RUN)
        *run = TAKE(*(struct run_request *)message.body);
    if (!run->payload.args.count || !run->work_dir)
        return error_set(err, EPROTO, "it gave no command");
    link_send(&supervisor->srun, MSG_OK,
              NULL); /* or reading that could have swallowed descriptors */
    return 0;
}

static int learn_from_srun(struct supervisor *supervisor, struct error *err)
{
    const struct launch *launch = &supervisor->plan.launch;
    const char *address = launch->step.spec.srun;
    struct step_ready ready = {launch->job, launch->step, supervisor->user.name};
    struct ucred peer;

    /* The user chose the address. It must not be a file, nor lead to anyone else. */
    if (*address != '@')
        return error_set(err, EINVAL, "its address is not an abstract one");

    AUTO_CLOSE int fd = socket_connect(address, CONNECT_TIMEOUT_MS, err);
    if (fd < 0 || socket_peer(fd, &peer, err) < 0)
        return -1;
    if (peer.uid != launch->job.uid)
        return error_set(err, EPERM, "another user is listening in its place");
    supervisor->srun.fd = fd_take(&fd);
    link_send(&supervisor->srun, MSG_STEP_READY, &ready);
    return receive_command(supervisor, err);
}

int launch_learn_command(struct supervisor *supervisor, struct error *err)
{
    if (!supervisor->plan.launch.step.spec.srun)
        return learn_from_plan(supervisor, err);
    return learn_from_srun(supervisor, err) < 0 ? error_wrap(err, "its srun did not answer") : 0;
}

static int launch_task(struct supervisor *supervisor, int64_t rank, struct error *err)
{
    int stdio[3] = {-1, -1, -1};

    if (supervisor->srun.fd >= 0 && !watch_for_srun(supervisor))
        return error_set(err, ECANCELED, "it was ended");
    if (supervisor->srun.fd >= 0 && socket_receive_stdio(supervisor->srun.fd, stdio, err) < 0)
        return -1;

    pid_t pid = fork();
    if (pid == 0)
        task_become(supervisor, rank, stdio);
    for (size_t i = 0; i < COUNT_OF(stdio); i++)
        fd_close_at(&stdio[i]);
    if (pid < 0)
        return error_sys(err, "cannot start a task");
    vec_push(&supervisor->tasks)->pid = pid;
    supervisor->tasks_left++;
    return 0;
}

int launch_tasks(struct supervisor *supervisor, struct error *err)
{
    for (int64_t rank = 0; rank < supervisor->plan.launch.step.ntasks; rank++)
        if (launch_task(supervisor, rank, err) < 0)
            return -1;
    return 0;
}

void launch_task_epilogs(const struct supervisor *supervisor)
{
    const struct settings *settings = &supervisor->plan.settings;
    int64_t deadline_ms = clock_steady_ms() + settings->kill_wait_ms;
    AUTO(ints) pids = {0};

    for (size_t rank = 0; settings->hooks.task_epilog && rank < supervisor->tasks.count; rank++)
        if ((*vec_push(&pids) = fork()) == 0)
            task_become_epilog(supervisor, (int64_t)rank);
    vec_each (pid, &pids)
        while (*pid > 0 && waitpid((pid_t)*pid, NULL, WNOHANG) == 0 && clock_until(deadline_ms))
            clock_sleep(1);
}

char *launch_failure(const struct supervisor *supervisor)
{
    char first[PIPE_BUF + 1] = ""; /* each task's text ends in a NUL */

    return read(supervisor->failure_fds[0], first, PIPE_BUF) > 0 ? str_copy(first) : NULL;
}
