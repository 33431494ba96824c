#include "supervisor/watch.h"

#include <inttypes.h>
#include <poll.h>
#include <signal.h>
#include <sys/signalfd.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#include "base/str.h"
#include "os/clock.h"
#include "os/footprint.h"
#include "supervisor/confine.h"
#include "supervisor/hindrance.h"
#include "supervisor/meter.h"
#include "supervisor/notice.h"
#include "supervisor/tenancy.h"

enum {
    KILL_AGAIN_MS = 1000,
    LONGEST_PAUSE_MS = 500,
};

static void signal_tasks(const struct supervisor *supervisor, int signal)
{
    vec_each (task, &supervisor->tasks)
        if (task->pid && !task->ended)
            kill(task->pid, signal);
}

/* A task that has only just been forked is not in the cgroup yet. */
static void signal_all(const struct supervisor *supervisor, int signal)
{
    AUTO(ints) pids = confine_members(&supervisor->cgroup);

    vec_each (task, &supervisor->tasks)
        if (task->pid && !task->ended && !ints_contain(&pids, task->pid))
            *vec_push(&pids) = task->pid;
    vec_each (pid, &pids)
        kill((pid_t)*pid, signal);
}

static void announce_end(struct supervisor *supervisor)
{
    static const char *const reasons[STATE_COUNT] = {
        [STATE_TIMEOUT] = " DUE TO TIME LIMIT",
        [STATE_OUT_OF_MEMORY] = " DUE TO GPU MEMORY LIMIT",
        [STATE_NODE_FAIL] = " DUE TO NODE FAILURE",
        [STATE_PREEMPTED] = " DUE TO PREEMPTION",
        [STATE_REQUEUED] = " DUE TO JOB REQUEUE",
    };
    const struct step *step = &supervisor->plan.launch.step;
    bool batch = step->key.id == STEP_BATCH;
    AUTO_FREE char *id =
        batch ? str_format("%" PRId64, step->key.job_id) : step_key_format(&step->key);
    time_t now = time(NULL);
    char stamp[sizeof "2000-01-01T00:00:00"] = "";

    strftime(stamp, sizeof stamp, "%FT%T", localtime_r(&now, &(struct tm){0}));
    notice_give(supervisor, "*** %s %s ON %s CANCELLED AT %s%s ***", batch ? "JOB" : "STEP", id,
                supervisor->plan.launch.node, stamp, reasons[supervisor->cause] ?: "");
}

static void thaw(const struct supervisor *supervisor)
{
    if (supervisor->timers.suspended_ms)
        cgroup_freeze(&supervisor->cgroup, false);
}

/* The first cause stands, and a second TERM is not sent. */
static void begin_ending(struct supervisor *supervisor, enum state cause, int signal)
{
    if (!supervisor->cause) {
        supervisor->cause = cause;
        supervisor->kill_ms = clock_steady_ms() + supervisor->plan.settings.kill_wait_ms;
        if (!step_is_hook(&supervisor->plan.launch.step.key))
            announce_end(supervisor);
        thaw(supervisor);
        signal_all(supervisor, SIGCONT);
        tenancy_before_signal(supervisor, signal ?: SIGTERM);
        signal_all(supervisor, signal ?: SIGTERM);
    }
    if (signal == SIGKILL)
        supervisor->kill_ms = clock_steady_ms();
}

/* Once a step is ending, nothing may stop it from doing so. */
static void adjust(struct supervisor *supervisor, const struct step_terms *terms)
{
    bool was_suspended = supervisor->timers.suspended_ms;

    if (supervisor->cause || step_is_hook(&terms->key))
        return;
    timers_adjust(&supervisor->timers, terms, clock_steady_ms());
    if (terms->suspended)
        confine_suspend(&supervisor->cgroup);
    else if (was_suspended)
        confine_resume(&supervisor->cgroup);
}

static void serve_agent(struct supervisor *supervisor, const struct message *message)
{
    if (message->type == MSG_ADJUST_STEP)
        adjust(supervisor, message->body);
    if ((message->type == MSG_GPU_SAMPLES && tenancy_take_samples(supervisor, message->body)) ||
        (message->type == MSG_GPU_EXCESS && tenancy_take_excess(supervisor, message->body)))
        begin_ending(supervisor, STATE_OUT_OF_MEMORY, SIGKILL);
    if (message->type == MSG_MEASURE_STEP) {
        AUTO(node_usage) report = meter_report(supervisor);

        link_send(&supervisor->agent, MSG_NODE_USAGE, &report);
    }
}

static void obey(struct supervisor *supervisor, struct link *link)
{
    for (;;) {
        AUTO(message) message = {0};

        if (!link_receive(link, &message))
            return;
        if (link == &supervisor->agent)
            serve_agent(supervisor, &message);
        if (message.type != MSG_SIGNAL_STEP)
            continue;

        const struct step_signal *order = message.body;
        /* srun is the user's, so it is not believed about any cause but its tasks' failure. */
        bool is_believed = link == &supervisor->agent || order->cause == STATE_FAILED;
        if (order->cause)
            begin_ending(supervisor, is_believed ? order->cause : STATE_CANCELLED,
                         (int)order->signal);
        else if (order->tasks_only)
            signal_tasks(supervisor, (int)order->signal);
        else
            signal_all(supervisor, (int)order->signal);
    }
}

static void task_ended(struct supervisor *supervisor, struct task *task, int status)
{
    struct task_report report = {task->rank};

    if (WIFSIGNALED(status))
        report.exit.signal = WTERMSIG(status);
    else
        report.exit.code = WEXITSTATUS(status);
    task->ended = true;
    supervisor->tasks_left--;
    if (exit_status_for_shell(report.exit) > exit_status_for_shell(supervisor->end.exit))
        supervisor->end.exit = report.exit;
    link_send(&supervisor->srun, MSG_TASK_ENDED, &report);
}

/* Returns whether any child is left. */
static bool reap(struct supervisor *supervisor)
{
    pid_t pid;
    int status;

    while ((pid = meter_reap(supervisor, &status)) > 0)
        vec_each (task, &supervisor->tasks)
            if (task->pid == pid && !task->ended)
                task_ended(supervisor, task, status);
    return pid == 0;
}

/* TERM for the supervisor itself is what a machine that shuts down sends. */
static void read_signals(struct supervisor *supervisor)
{
    struct signalfd_siginfo info;

    while (read(supervisor->signal_fd, &info, sizeof info) == sizeof info)
        if (info.ssi_signo == SIGTERM)
            begin_ending(supervisor, STATE_NODE_FAIL, 0);
}

/* A new connection is a new agent's, so the one before is dead. */
static void accept_agent(struct supervisor *supervisor)
{
    int fd = accept4(supervisor->listener_fd, NULL, NULL, SOCK_CLOEXEC);

    if (fd < 0)
        return;
    link_done(&supervisor->agent);
    supervisor->agent.fd = fd;
    tenancy_report(supervisor);
}

static bool is_past(int64_t deadline_ms)
{
    return deadline_ms && clock_until(deadline_ms) == 0;
}

/* It is held back until there are tasks to hear it. */
static int64_t warning_ms(const struct supervisor *supervisor)
{
    return supervisor->tasks_left ? timers_warning_ms(&supervisor->timers) : 0;
}

static int64_t next_deadline_ms(const struct supervisor *supervisor)
{
    int64_t timer_ms = timers_sooner(timers_limit_ms(&supervisor->timers), warning_ms(supervisor));
    int64_t chore_ms = timers_sooner(supervisor->sample_ms, supervisor->hindrances.look_ms);

    return timers_sooner(supervisor->cause ? supervisor->kill_ms : timer_ms, chore_ms);
}

/* A step that lasts until its first sample may last for weeks, and needs little of what it has. */
static void settle(struct supervisor *supervisor)
{
    if (!supervisor->has_settled)
        footprint_shrink();
    supervisor->has_settled = true;
}

static void keep_deadlines(struct supervisor *supervisor)
{
    if (!supervisor->cause && is_past(warning_ms(supervisor))) {
        supervisor->timers.has_warned = true;
        signal_tasks(supervisor, (int)supervisor->plan.launch.job.spec.warning.signal);
    }
    if (is_past(supervisor->sample_ms)) {
        settle(supervisor);
        meter_sample(supervisor);
    }
    if (is_past(timers_limit_ms(&supervisor->timers)))
        begin_ending(supervisor, STATE_TIMEOUT, 0);
    if (is_past(supervisor->kill_ms)) {
        tenancy_before_signal(supervisor, SIGKILL);
        signal_tasks(supervisor, SIGKILL);
        cgroup_kill(&supervisor->cgroup);
        hindrance_note_kill(supervisor);
    }
    if (is_past(supervisor->hindrances.look_ms))
        hindrance_look(supervisor);
}

/* Deals with all but `other`. Returns whether that has sent something. */
static bool wait_for_events(struct supervisor *supervisor, struct pollfd other)
{
    struct pollfd watched[] = {
        {supervisor->listener_fd, POLLIN},
        {supervisor->signal_fd, POLLIN},
        link_pollfd(&supervisor->agent),
        other,
    };
    int timeout_ms = clock_until(next_deadline_ms(supervisor));

    poll(watched, COUNT_OF(watched), is_past(supervisor->kill_ms) ? KILL_AGAIN_MS : timeout_ms);
    /* First, so that a step which others end at its deadline is still known to have timed out. */
    keep_deadlines(supervisor);
    read_signals(supervisor);
    obey(supervisor, &supervisor->agent);
    link_flush(&supervisor->agent);
    link_flush(&supervisor->srun);
    if (watched[0].revents)
        accept_agent(supervisor);
    return watched[3].revents & ~POLLOUT;
}

bool watch_for_srun(struct supervisor *supervisor)
{
    while (!supervisor->cause && !wait_for_events(supervisor, link_pollfd(&supervisor->srun)))
        continue;
    return !supervisor->cause;
}

bool watch_for_fd(struct supervisor *supervisor, int fd)
{
    while (!supervisor->cause && !wait_for_events(supervisor, (struct pollfd){fd, POLLIN}))
        continue;
    return !supervisor->cause;
}

void watch_pause(struct supervisor *supervisor, int pause_ms)
{
    struct pollfd listener = {supervisor->listener_fd, POLLIN};

    if (poll(&listener, 1, pause_ms) > 0)
        accept_agent(supervisor);
    link_discard(&supervisor->agent);
    link_flush(&supervisor->agent);
    link_flush(&supervisor->srun);
}

void watch_until_empty(struct supervisor *supervisor, const struct cgroup *cgroup)
{
    for (int pause_ms = 1; confine_kill(cgroup); pause_ms = MIN(2 * pause_ms, LONGEST_PAUSE_MS)) {
        hindrance_note_kill(supervisor);
        watch_pause(supervisor, pause_ms);
        if (is_past(supervisor->hindrances.look_ms))
            hindrance_look(supervisor);
    }
}

/* A relay that leaves with its srun has the step ended first. */
static void lose_srun(struct supervisor *supervisor)
{
    bool is_relay_lost = supervisor->has_relay && !supervisor->cause;

    if (is_relay_lost)
        supervisor->end.failure = str_copy("its relay was killed, or lost touch with its srun");
    begin_ending(supervisor, is_relay_lost ? STATE_FAILED : STATE_CANCELLED, SIGKILL);
}

void watch_tasks(struct supervisor *supervisor)
{
    if (!step_is_hook(&supervisor->plan.launch.step.key))
        meter_start(supervisor);
    tenancy_report(supervisor);
    hindrance_expect(supervisor);
    if (supervisor->timers.suspended_ms && !supervisor->cause)
        confine_suspend(&supervisor->cgroup); /* that came before all of the tasks had started */
    for (;;) {
        bool has_children = reap(supervisor);
        bool in_grace = supervisor->cause && !is_past(supervisor->kill_ms);

        if (!supervisor->tasks_left && !(in_grace && has_children))
            break;
        if (wait_for_events(supervisor, link_pollfd(&supervisor->srun))) {
            obey(supervisor, &supervisor->srun);
            if (supervisor->srun.fd < 0)
                lose_srun(supervisor);
        }
        keep_deadlines(supervisor);
    }
    thaw(supervisor); /* for the TaskEpilogs, if the tasks were killed while they were frozen */
}
