/* A step from beginning to end. */
#include "supervisor/supervisor.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <signal.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/signalfd.h>
#include <unistd.h>

#include "base/log.h"
#include "base/str.h"
#include "os/clock.h"
#include "os/host.h"
#include "supervisor/confine.h"
#include "supervisor/hook.h"
#include "supervisor/launch.h"
#include "supervisor/notice.h"
#include "supervisor/watch.h"

void supervisor_init(struct supervisor *supervisor, const char *dir, int listener_fd)
{
    *supervisor = (struct supervisor){
        .dir = dir,
        .listener_fd = listener_fd,
        .signal_fd = -1,
        .failure_fds = {-1, -1},
        .agent = {.fd = -1},
        .srun = {.fd = -1},
    };
}

void supervisor_done(struct supervisor *supervisor)
{
    /* The listener first: a new agent must not find it open after the old connection has closed. */
    fd_close_at(&supervisor->listener_fd);
    link_done(&supervisor->agent);
    link_done(&supervisor->srun);
    fd_close_at(&supervisor->signal_fd);
    fd_close_at(&supervisor->failure_fds[0]);
    fd_close_at(&supervisor->failure_fds[1]);
    plan_done(&supervisor->plan);
    identity_done(&supervisor->user);
    cgroup_done(&supervisor->cgroup);
    run_request_done(&supervisor->run);
    vec_free(&supervisor->tasks);
    step_end_done(&supervisor->end);
}

static int64_t deadline_of(const struct launch *launch)
{
    const struct step *step = &launch->step;
    int64_t of_job = job_deadline_ms(&launch->job);
    int64_t of_step = step->start_ms + step->spec.time_limit_min * 60 * 1000;

    return !step->spec.time_limit_min || (of_job && of_job < of_step) ? of_job : of_step;
}

static int prepare(struct supervisor *supervisor, struct error *err)
{
    const struct job *job = &supervisor->plan.launch.job;
    int64_t deadline_ms = deadline_of(&supervisor->plan.launch);
    sigset_t signals;

    sigemptyset(&signals);
    sigaddset(&signals, SIGCHLD);
    sigaddset(&signals, SIGTERM);
    sigprocmask(SIG_BLOCK, &signals, NULL);
    supervisor->signal_fd = signalfd(-1, &signals, SFD_NONBLOCK | SFD_CLOEXEC);
    /* As a subreaper it inherits every orphan, so even without cgroups none is lost from sight. */
    if (supervisor->signal_fd < 0 ||
        prctl(PR_SET_CHILD_SUBREAPER, !step_is_hook(&supervisor->plan.launch.step.key)) < 0 ||
        pipe2(supervisor->failure_fds, O_NONBLOCK | O_CLOEXEC) < 0)
        return error_sys(err, "cannot set up the supervisor");
    if (deadline_ms)
        supervisor->limit_ms = clock_steady_ms() + MAX(deadline_ms - clock_wall_ms(), 1);
    supervisor->user = identity_look_up((uid_t)job->uid, (gid_t)job->gid);
    return 0;
}

static int64_t milliseconds(struct timeval time)
{
    return (int64_t)time.tv_sec * 1000 + time.tv_usec / 1000;
}

static void account(struct step_end *end)
{
    struct rusage usage;

    getrusage(RUSAGE_CHILDREN, &usage);
    end->user_cpu_ms = milliseconds(usage.ru_utime);
    end->system_cpu_ms = milliseconds(usage.ru_stime);
    end->max_rss_kib = usage.ru_maxrss;
}

static void report_oom(struct supervisor *supervisor, int64_t kills)
{
    const struct launch *launch = &supervisor->plan.launch;
    AUTO_FREE char *step = step_key_format(&launch->step.key);
    int64_t limit_mib = supervisor->plan.step_memory.mib ?: supervisor->plan.job_memory.mib;

    notice_give(supervisor,
                "Detected %" PRId64 " oom_kill event%s in StepId=%s. Some of the step tasks have "
                "been OOM Killed.",
                kills, str_plural(kills), step);
    if (limit_mib)
        notice_give(supervisor, "Its limit is %" PRId64 " MiB of memory; ask for more with --mem.",
                    limit_mib);
}

static void judge(struct supervisor *supervisor)
{
    struct step_end *end = &supervisor->end;
    int64_t oom_kills = cgroup_oom_kills(&supervisor->cgroup);

    if (end->state)
        return; /* it never started */
    if (oom_kills)
        report_oom(supervisor, oom_kills);
    if (supervisor->cause) {
        end->state = supervisor->cause;
    } else if (oom_kills) {
        end->state = STATE_OUT_OF_MEMORY;
        end->exit = (struct exit_status){.signal = EXIT_SIGNAL_OOM};
    } else {
        end->state = end->exit.code || end->exit.signal ? STATE_FAILED : STATE_COMPLETED;
    }
}

static void fail_to_start(struct supervisor *supervisor, struct error *err, bool node_at_fault)
{
    AUTO_FREE char *step = step_key_format(&supervisor->plan.launch.step.key);

    confine_empty(&supervisor->cgroup);
    if (supervisor->cause)
        return;
    log_warning("step %s did not start: %s", step, err->text);
    /* A job that is at its own memory limit cannot have another cgroup. */
    if (node_at_fault && err->code != ENOMEM)
        supervisor->end = spool_node_failure(err);
    else
        supervisor->end =
            (struct step_end){STATE_FAILED, .exit.code = 1, .failure = TAKE(err->text)};
}

static void run_tasks(struct supervisor *supervisor)
{
    AUTO(error) err = {0};

    if (launch_learn_command(supervisor, &err) < 0) {
        fail_to_start(supervisor, &err, !supervisor->plan.launch.step.spec.srun);
    } else if (confine_create(&supervisor->plan, &supervisor->cgroup, &err) < 0) {
        fail_to_start(supervisor, &err, true);
    } else if (launch_tasks(supervisor, &err) < 0) {
        fail_to_start(supervisor, &err, false);
    } else {
        watch_tasks(supervisor);
        launch_task_epilogs(supervisor);
        confine_empty(&supervisor->cgroup);
        supervisor->end.failure = launch_failure(supervisor);
    }
    account(&supervisor->end);
    judge(supervisor);
    confine_remove(&supervisor->plan, &supervisor->cgroup);
}

void supervisor_run(struct supervisor *supervisor)
{
    AUTO(error) err = {0};

    if (prepare(supervisor, &err) < 0)
        supervisor->end = spool_node_failure(&err);
    else if (step_is_hook(&supervisor->plan.launch.step.key))
        hook_run(supervisor);
    else
        run_tasks(supervisor);
}

void supervisor_recover(struct supervisor *supervisor)
{
    AUTO_FREE char *boot_id = host_boot_id();

    if (!str_equal(boot_id, supervisor->plan.boot_id)) {
        supervisor->end =
            (struct step_end){STATE_NODE_FAIL, .failure = str_copy("its node restarted")};
        return;
    }
    supervisor->cgroup = confine_name(&supervisor->plan);
    confine_empty(&supervisor->cgroup);
    confine_remove(&supervisor->plan, &supervisor->cgroup);
    supervisor->end = (struct step_end){STATE_FAILED, .exit.signal = SIGKILL,
                                        .failure = str_copy("its supervisor was killed")};
}
