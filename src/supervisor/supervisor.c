/* A step from beginning to end. */
#include "supervisor/supervisor.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <signal.h>
#include <sys/prctl.h>
#include <sys/signalfd.h>
#include <unistd.h>

#include "base/crash.h"
#include "base/log.h"
#include "base/str.h"
#include "os/clock.h"
#include "os/host.h"
#include "supervisor/confine.h"
#include "supervisor/hook.h"
#include "supervisor/launch.h"
#include "supervisor/meter.h"
#include "supervisor/notice.h"
#include "supervisor/relay.h"
#include "supervisor/tenancy.h"
#include "supervisor/user.h"
#include "supervisor/watch.h"

/* For a step's failure to start. */
enum blame {
    BLAME_JOB,
    BLAME_SPOOL,
    BLAME_NODE,
};

void supervisor_init(struct supervisor *supervisor, const char *dir, const struct order *order,
                     struct memo *memo)
{
    *supervisor = (struct supervisor){
        .dir = dir,
        .memo = memo,
        .listener_fd = order->listener_fd,
        .filter_fd = order->filter_fd,
        .signal_fd = -1,
        .tenancy.lease_fd = -1,
        .failure_fds = {-1, -1},
        .agent = {.fd = -1},
        .srun = {.fd = -1},
    };
}

void supervisor_hang_up(struct supervisor *supervisor)
{
    /* The listener first: a new agent must not find it open after the old connection has closed. */
    fd_close_at(&supervisor->listener_fd);
    link_done(&supervisor->agent);
    link_done(&supervisor->srun);
}

void supervisor_done(struct supervisor *supervisor)
{
    supervisor_hang_up(supervisor);
    fd_close_at(&supervisor->filter_fd);
    fd_close_at(&supervisor->signal_fd);
    fd_close_at(&supervisor->failure_fds[0]);
    fd_close_at(&supervisor->failure_fds[1]);
    plan_done(&supervisor->plan);
    identity_done(&supervisor->user);
    cgroup_done(&supervisor->cgroup);
    cgroup_done(&supervisor->relay_cgroup);
    run_request_done(&supervisor->run);
    ties_done(&supervisor->ties);
    fd_close_at(&supervisor->tenancy.lease_fd);
    bitmap_done(&supervisor->tenancy.means);
    strv_done(&supervisor->tenancy.variables);
    strv_done(&supervisor->tenancy.notices);
    free(supervisor->hindrances.told);
    vec_free(&supervisor->tasks);
    step_end_done(&supervisor->end);
}

static int prepare(struct supervisor *supervisor, struct error *err)
{
    const struct launch *launch = &supervisor->plan.launch;
    sigset_t signals;

    sigemptyset(&signals);
    sigaddset(&signals, SIGCHLD);
    sigaddset(&signals, SIGTERM);
    sigprocmask(SIG_BLOCK, &signals, NULL);
    supervisor->signal_fd = signalfd(-1, &signals, SFD_NONBLOCK | SFD_CLOEXEC);
    /* As a subreaper it inherits every orphan, so even without cgroups none is lost from sight. */
    if (supervisor->signal_fd < 0 ||
        prctl(PR_SET_CHILD_SUBREAPER, !step_is_hook(&launch->step.key)) < 0 ||
        pipe2(supervisor->failure_fds, O_NONBLOCK | O_CLOEXEC) < 0)
        return error_sys(err, "cannot set up the supervisor");
    supervisor->timers =
        step_is_hook(&launch->step.key)
            ? (struct timers){0}
            : timers_start(launch, clock_steady_ms(), launch->sent_ms ?: clock_wall_ms());
    return user_look_up(supervisor, err);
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
    if (supervisor->cause && supervisor->cause != STATE_OUT_OF_MEMORY) {
        end->state = supervisor->cause;
    } else if (supervisor->cause || oom_kills) {
        end->state = STATE_OUT_OF_MEMORY;
        end->exit = (struct exit_status){.signal = EXIT_SIGNAL_OOM};
    } else {
        end->state = end->exit.code || end->exit.signal ? STATE_FAILED : STATE_COMPLETED;
    }
}

static void fail_to_start(struct supervisor *supervisor, struct error *err, enum blame blame)
{
    AUTO_FREE char *step = step_key_format(&supervisor->plan.launch.step.key);

    watch_until_empty(supervisor, &supervisor->cgroup);
    if (supervisor->cause)
        return;
    log_warning("step %s did not start: %s", step, err->text);
    /* A job that is at its own memory limit cannot have another cgroup. */
    if (blame != BLAME_JOB && err->code != ENOMEM)
        supervisor->end = spool_node_failure(err);
    else
        supervisor->end =
            (struct step_end){STATE_FAILED, .exit.code = 1, .failure = TAKE(err->text)};
    if (blame == BLAME_SPOOL && spool_is_full(err->code)) {
        supervisor->end.drains = false;
        link_send(&supervisor->agent, MSG_SHORTAGE, &(struct notice){supervisor->end.failure});
    }
}

static int start_tasks(struct supervisor *supervisor, struct error *err)
{
    if (ties_make(&supervisor->ties, &supervisor->plan, &supervisor->run.payload.rules, err) < 0)
        return -1;
    crash_point("supervisor/before-tasks");
    tenancy_begin(supervisor);
    return launch_tasks(supervisor, err);
}

/* A group such as `disk` is as good as root. */
static int check_group(const struct supervisor *supervisor, struct error *err)
{
    const struct launch *launch = &supervisor->plan.launch;

    if (!launch->job.gid_is_hearsay || supervisor->user.is_in_group)
        return 0;
    return error_set(err, EPERM,
                     "it was submitted in the group %" PRId64 ", which %s is not in on %s\n"
                     "Give the hosts the same groups, or submit in another with `newgrp`.",
                     launch->job.gid, supervisor->user.name, launch->node);
}

static int start_step(struct supervisor *supervisor, enum blame *blame, struct error *err)
{
    if (check_group(supervisor, err) < 0)
        return -1;
    if (launch_learn_command(supervisor, err) < 0) {
        *blame = supervisor->plan.launch.step.spec.srun ? BLAME_JOB : BLAME_SPOOL;
        return -1;
    }
    if (confine_create(&supervisor->plan, supervisor->filter_fd, &supervisor->cgroup, err) < 0) {
        *blame = BLAME_NODE;
        return -1;
    }
    return start_tasks(supervisor, err);
}

static void run_tasks(struct supervisor *supervisor)
{
    enum blame blame = BLAME_JOB;
    AUTO(error) err = {0};

    supervisor->cgroup = confine_name(&supervisor->plan);
    if (start_step(supervisor, &blame, &err) < 0) {
        fail_to_start(supervisor, &err, blame);
    } else {
        watch_tasks(supervisor);
        crash_point("supervisor/after-tasks");
        launch_task_epilogs(supervisor);
        tenancy_before_signal(supervisor, SIGKILL);
        watch_until_empty(supervisor, &supervisor->cgroup);
        supervisor->end.failure = supervisor->end.failure ?: launch_failure(supervisor);
    }
    supervisor->end.usage = meter_finish(supervisor);
    tenancy_end(supervisor);
    judge(supervisor);
    relay_dismiss(supervisor);
    crash_point("supervisor/before-cgroup-removal");
    confine_remove(&supervisor->plan, &supervisor->cgroup);
}

void supervisor_run(struct supervisor *supervisor)
{
    AUTO(error) err = {0};

    if (prepare(supervisor, &err) < 0)
        supervisor->end = spool_node_failure(&err);
    else if (supervisor->cause)
        supervisor->end.state = supervisor->cause;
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
    supervisor->hindrances.has_given_notice = true; /* it has no srun, and knows no user */
    watch_until_empty(supervisor, &supervisor->cgroup);
    confine_remove(&supervisor->plan, &supervisor->cgroup);
    crash_point("supervisor/recovering");
    relay_recover(supervisor);
    tenancy_end(supervisor);
    supervisor->end = (struct step_end){STATE_FAILED, .exit.signal = SIGKILL,
                                        .failure = str_copy("its supervisor was killed")};
}
