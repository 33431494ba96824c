#include "supervisor/task.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <sched.h>
#include <signal.h>
#include <stdio.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/str.h"
#include "model/pattern.h"
#include "os/file.h"
#include "os/rlimit.h"
#include "supervisor/environment.h"
#include "supervisor/notice.h"
#include "supervisor/task_prolog.h"

/*
 * Without a cpuset this is the only confinement; with one, it undoes any binding of the daemon's.
 */
static void bind_to(const struct bitmap *cpus)
{
    cpu_set_t *set = CPU_ALLOC(BITMAP_LIMIT);
    size_t size = CPU_ALLOC_SIZE(BITMAP_LIMIT);

    if (!set)
        abort();
    CPU_ZERO_S(size, set);
    bitmap_each (cpu, cpus)
        CPU_SET_S((size_t)cpu, size, set);
    sched_setaffinity(0, size, set);
    CPU_FREE(set);
}

/* Whatever protects or favours the daemons must not do so for jobs. */
static void shed_daemon_traits(void)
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
static int shed_descriptors(int failure_fd, int stdio[3], struct error *err)
{
    int null_fd = open("/dev/null", O_RDWR | O_CLOEXEC);

    for (int fd = STDIN_FILENO; fd <= STDERR_FILENO; fd++)
        if (null_fd < 0 || dup2(stdio[fd] >= 0 ? stdio[fd] : null_fd, fd) < 0)
            return error_sys(err, "cannot set up standard input and output");
    for (int fd = STDERR_FILENO + 1; fd < failure_fd; fd++)
        close(fd);
    closefrom(failure_fd + 1);
    return 0;
}

static int enter(const struct supervisor *supervisor, int stdio[3], struct error *err)
{
    if (cgroup_join(&supervisor->cgroup, err) < 0 ||
        shed_descriptors(supervisor->failure_fds[1], stdio, err) < 0)
        return -1;
    bind_to(&supervisor->plan.step_cpus);
    shed_daemon_traits();
    if (identity_assume(&supervisor->user, err) < 0)
        return -1;
    /* Without a cgroup nothing could find the task again if its supervisor were killed. */
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    umask((mode_t)supervisor->run.payload.umask);
    return 0;
}

static int use_batch_files(const struct supervisor *supervisor, struct error *err)
{
    int stdio[3] = {-1, -1, -1};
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

/* Returns only on failure, with the exit status: as in Slurm, errno if it was exec that failed. */
static int execute(const struct supervisor *supervisor, int64_t rank, struct error *err)
{
    const struct settings *settings = &supervisor->plan.settings;
    const struct payload *payload = &supervisor->run.payload;
    const char *program = payload->args.items[0];
    struct strv env = environment_of_task(supervisor, rank, getpid());

    if (settings->hooks.task_prolog && task_prolog_run(settings->hooks.task_prolog, &env, err) < 0)
        return 1;
    environ = env.items;
    rlimit_apply(&payload->limits, &settings->unpropagated_limits);
    execvp(program, payload->args.items);
    error_sys(err, "execve(): %s", program);
    if (!supervisor->plan.launch.step.spec.srun)
        error_hint(err,
                   "Check the interpreter in the script's #! line, and that this user may enter "
                   "and run programs in the cluster's directory.");
    return err->code;
}

void task_become(const struct supervisor *supervisor, int64_t rank, int stdio[3])
{
    struct error err = {0};
    bool batch = stdio[0] < 0;
    int status = 1;

    if (enter(supervisor, stdio, &err) == 0 && (!batch || use_batch_files(supervisor, &err) == 0) &&
        change_dir(supervisor->run.work_dir, &err) == 0)
        status = execute(supervisor, rank, &err);
    file_write_all(supervisor->failure_fds[1], err.text, MIN(strlen(err.text) + 1, PIPE_BUF));
    dprintf(STDERR_FILENO, NOTICE_PREFIX "%s\n", err.text);
    _exit(status);
}

void task_become_epilog(const struct supervisor *supervisor, int64_t rank)
{
    char *program = supervisor->plan.settings.hooks.task_epilog;
    struct strv env = environment_of_task(supervisor, rank, supervisor->tasks.items[rank].pid);

    environment_apply(&env, "SLURM_SCRIPT_CONTEXT=epilog_task");
    if (enter(supervisor, (int[]){-1, -1, -1}, NULL) == 0 &&
        change_dir(supervisor->run.work_dir, NULL) == 0)
        execve(program, (char *[]){program, NULL}, env.items);
    _exit(1);
}
