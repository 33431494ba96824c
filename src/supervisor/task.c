#include "supervisor/task.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <signal.h>
#include <stdio.h>
#include <sys/ioctl.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/env.h"
#include "base/str.h"
#include "model/limits.h"
#include "model/pattern.h"
#include "os/affinity.h"
#include "os/file.h"
#include "os/rlimit.h"
#include "os/spawn.h"
#include "supervisor/environment.h"
#include "supervisor/login.h"
#include "supervisor/notice.h"
#include "supervisor/task_prolog.h"

void task_shed_daemon_traits(void)
{
    sigset_t none;

    setsid();
    setpriority(PRIO_PROCESS, 0, 0);
    file_put("/proc/self/oom_score_adj", "0", NULL);
    signal(SIGPIPE, SIG_DFL);
    sigemptyset(&none);
    sigprocmask(SIG_SETMASK, &none, NULL);
}

static int open_batch_files(const struct supervisor *supervisor, int stdio[3], struct error *err)
{
    const struct job *job = &supervisor->plan.launch.job;
    AUTO_FREE char *input = pattern_batch_path(job, supervisor->user.name, STDIN_FILENO);
    AUTO_FREE char *output = pattern_batch_path(job, supervisor->user.name, STDOUT_FILENO);
    AUTO_FREE char *errors = pattern_batch_path(job, supervisor->user.name, STDERR_FILENO);

    if ((stdio[1] = file_open_output(output, !job->spec.append, err)) < 0)
        return -1;
    stdio[2] =
        str_equal(errors, output) ? stdio[1] : file_open_output(errors, !job->spec.append, err);
    if (stdio[2] < 0)
        return -1;
    if ((stdio[0] = open(input, O_RDONLY | O_NOCTTY | O_CLOEXEC)) < 0)
        return error_sys(err, "cannot open %s", input);
    return 0;
}

/*
 * Leaves nothing of the supervisor's but the failure pipe. It comes before any path is opened,
 * since a user could name /dev/stderr or /proc/self/fd/N and so reach the agent's log.
 */
static int shed_descriptors(int failure_fd, int fds[4], struct error *err)
{
    int null_fd = open("/dev/null", O_RDWR | O_CLOEXEC);
    int channel_fd = fds[3] < 0 ? -1 : TASK_CHANNEL_FD, last_fd = MAX(failure_fd, channel_fd);

    for (int fd = STDIN_FILENO; fd <= STDERR_FILENO; fd++)
        if (null_fd < 0 || dup2(fds[fd] >= 0 ? fds[fd] : null_fd, fd) < 0)
            return error_sys(err, "cannot set up standard input and output");
    if (channel_fd >= 0 && (dup2(fds[3], channel_fd) < 0 || fcntl(channel_fd, F_SETFD, 0) < 0))
        return error_sys(err, "cannot set up PMI_FD");
    for (int fd = STDERR_FILENO + 1; fd < last_fd; fd++)
        if (fd != failure_fd && fd != channel_fd)
            close(fd);
    closefrom(last_fd + 1);
    return 0;
}

static int enter(const struct supervisor *supervisor, int fds[4], struct error *err)
{
    /*
     * Without a cpuset this is the only confinement; with one, it undoes the daemon's binding. It
     * comes first, or a v1 cpuset would migrate the task under a lock that every other step needs.
     */
    affinity_set_cpus(&supervisor->plan.step_cpus, NULL);
    if (cgroup_join(&supervisor->cgroup, err) < 0 ||
        shed_descriptors(supervisor->failure_fds[1], fds, err) < 0)
        return -1;
    task_shed_daemon_traits();
    if (identity_assume(&supervisor->user, err) < 0)
        return -1;
    /* Without a cgroup nothing could find the task again if its supervisor were killed. */
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    umask((mode_t)supervisor->run.payload.umask);
    return 0;
}

static int use_batch_files(const struct supervisor *supervisor, struct error *err)
{
    int stdio[4] = {-1, -1, -1, -1};
    int result = open_batch_files(supervisor, stdio, err);

    if (stdio[2] < 0)
        stdio[2] = stdio[1]; /* so that the reason is seen, if anything could be opened */
    return shed_descriptors(supervisor->failure_fds[1], stdio, result < 0 ? NULL : err) ?: result;
}

static int change_dir(const char *dir, struct error *err)
{
    if (chdir(dir) == 0)
        return 0;
    dprintf(STDERR_FILENO, NOTICE_PREFIX "couldn't chdir to `%s': %s: going to /tmp instead\n", dir,
            strerror(errno));
    return chdir("/tmp") < 0 ? error_sys(err, "cannot change to /tmp") : 0;
}

/* The task has just made a session. */
static int take_terminal(const struct supervisor *supervisor, const struct task *task,
                         struct error *err)
{
    if (supervisor->run.streams.pty && task->rank == 0 && ioctl(STDIN_FILENO, TIOCSCTTY, 0) < 0)
        return error_sys(err, "cannot take its terminal");
    return 0;
}

static const struct task_setup *setup_of(const struct supervisor *supervisor,
                                         const struct task *task)
{
    static const struct task_setup none;

    return supervisor->run.tasks.count
               ? &supervisor->run.tasks.items[task - supervisor->tasks.items]
               : &none;
}

static struct strv environment_of(const struct supervisor *supervisor, const struct task *task,
                                  pid_t pid, const struct strv *login)
{
    struct strv env = {0};

    strv_add_all(&env, supervisor->run.payload.env.items);
    vec_each (variable, login)
        env_offer(&env, *variable);
    environment_add_task(&env, supervisor, task, pid);
    vec_each (variable, &setup_of(supervisor, task)->variables)
        env_apply(&env, *variable);
    return env;
}

static void apply_limits(const struct payload *payload, const struct settings *settings)
{
    AUTO(bitmap) unnamed = limits_select(payload->propagate ?: "", false);

    rlimit_apply(&payload->limits, payload->propagate ? &unnamed : &settings->unpropagated_limits);
}

/* Returns only on failure, with the exit status: as in Slurm, errno if it was exec that failed. */
static int execute(const struct supervisor *supervisor, const struct task *task, struct error *err)
{
    const struct settings *settings = &supervisor->plan.settings;
    const struct payload *payload = &supervisor->run.payload;
    char *const *args = setup_of(supervisor, task)->args.items ?: payload->args.items;
    char *prologs[] = {settings->hooks.task_prolog, supervisor->run.task_prolog};
    AUTO(strv) login = {0};

    if (ties_apply(&supervisor->ties, &supervisor->plan, (size_t)(task - supervisor->tasks.items),
                   task->rank, err) < 0 ||
        (payload->login &&
         login_fetch(&login, payload->login, settings->login_timeout_ms, err) < 0))
        return 1;

    struct strv env = environment_of(supervisor, task, getpid(), &login);
    for (size_t i = 0; i < COUNT_OF(prologs); i++)
        if (prologs[i] && task_prolog_run(prologs[i], &env, err) < 0)
            return 1;
    environ = env.items;
    apply_limits(payload, settings);
    spawn_become(args);
    error_sys(err, "execve(): %s", args[0]);
    if (!supervisor->plan.launch.step.spec.srun)
        error_hint(err,
                   "Check the interpreter in the script's #! line, and that this user may enter "
                   "the cluster's directory, which must not be mounted noexec.");
    return err->code;
}

void task_become(const struct supervisor *supervisor, const struct task *task, int fds[4])
{
    struct error err = {0};
    bool batch = fds[0] < 0;
    int status = 1;

    if (enter(supervisor, fds, &err) == 0 &&
        (batch ? use_batch_files(supervisor, &err) : take_terminal(supervisor, task, &err)) == 0 &&
        change_dir(supervisor->run.work_dir, &err) == 0)
        status = execute(supervisor, task, &err);
    file_write_all(supervisor->failure_fds[1], err.text, MIN(strlen(err.text) + 1, PIPE_BUF));
    dprintf(STDERR_FILENO, NOTICE_PREFIX "%s\n", err.text);
    _exit(status);
}

void task_become_epilog(const struct supervisor *supervisor, const struct task *task, char *program)
{
    struct strv env = environment_of(supervisor, task, task->pid, &(struct strv){0});

    env_apply(&env, "SLURM_SCRIPT_CONTEXT=epilog_task");
    if (enter(supervisor, (int[]){-1, -1, -1, -1}, NULL) == 0 &&
        change_dir(supervisor->run.work_dir, NULL) == 0)
        execve(program, (char *[]){program, NULL}, env.items);
    _exit(1);
}
