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
#include "supervisor/confine.h"
#include "supervisor/notice.h"

enum {
    KILL_AGAIN_MS = 1000
};

static void signal_tasks(const struct supervisor *supervisor, int signal)
{
    vec_each (task, &supervisor->tasks)
        if (!task->ended)
            kill(task->pid, signal);
}

static void announce_end(struct supervisor *supervisor)
{
    const struct step *step = &supervisor->plan.launch.step;
    bool batch = step->key.id == STEP_BATCH;
    AUTO_FREE char *id =
        batch ? str_format("%" PRId64, step->key.job_id) : step_key_format(&step->key);
    time_t now = time(NULL);
    char stamp[sizeof "2000-01-01T00:00:00"] = "";
    const char *why = "";

    if (supervisor->cause == STATE_TIMEOUT)
        why = " DUE TO TIME LIMIT";
    if (supervisor->cause == STATE_NODE_FAIL)
        why = " DUE TO NODE FAILURE";
    strftime(stamp, sizeof stamp, "%FT%T", localtime_r(&now, &(struct tm){0}));
    notice_give(supervisor, "*** %s %s ON %s CANCELLED AT %s%s ***", batch ? "JOB" : "STEP", id,
                step->grant.node, stamp, why);
}

/* The first cause stands, and a second TERM is not sent. */
static void begin_ending(struct supervisor *supervisor, enum state cause, int signal)
{
    if (!supervisor->cause) {
        supervisor->cause = cause;
        supervisor->kill_ms = clock_steady_ms() + supervisor->plan.settings.kill_wait_ms;
        if (!step_is_hook(&supervisor->plan.launch.step.key))
            announce_end(supervisor);
        confine_signal(&supervisor->cgroup, SIGCONT);
        confine_signal(&supervisor->cgroup, signal ?: SIGTERM);
    }
    if (signal == SIGKILL)
        supervisor->kill_ms = clock_steady_ms();
}

static void obey(struct supervisor *supervisor, struct link *link)
{
    for (;;) {
        AUTO(message) message = {0};

        if (!link_receive(link, &message))
            return;
        if (message.type != MSG_SIGNAL_STEP)
            continue;

        const struct step_signal *order = message.body;
        if (order->cause) /* srun is the user's, so it is not believed about the cause */
            begin_ending(supervisor, link == &supervisor->srun ? STATE_CANCELLED : order->cause,
                         (int)order->signal);
        else if (order->tasks_only)
            signal_tasks(supervisor, (int)order->signal);
        else
            confine_signal(&supervisor->cgroup, (int)order->signal);
    }
}

static void task_ended(struct supervisor *supervisor, struct task *task, int status)
{
    struct task_report report = {task - supervisor->tasks.items};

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

    while ((pid = waitpid(-1, &status, WNOHANG | __WALL)) > 0)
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
}

static bool is_past(int64_t deadline_ms)
{
    return deadline_ms && clock_until(deadline_ms) == 0;
}

static void keep_deadlines(struct supervisor *supervisor)
{
    if (is_past(supervisor->limit_ms))
        begin_ending(supervisor, STATE_TIMEOUT, 0);
    if (is_past(supervisor->kill_ms)) {
        signal_tasks(supervisor, SIGKILL);
        cgroup_kill(&supervisor->cgroup);
    }
}

/* Deals with all but srun. Returns whether that has sent something. */
static bool wait_for_events(struct supervisor *supervisor)
{
    struct pollfd watched[] = {
        {supervisor->listener_fd, POLLIN},
        {supervisor->signal_fd, POLLIN},
        link_pollfd(&supervisor->agent),
        link_pollfd(&supervisor->srun),
    };
    int timeout_ms = clock_until(supervisor->cause ? supervisor->kill_ms : supervisor->limit_ms);

    poll(watched, COUNT_OF(watched), is_past(supervisor->kill_ms) ? KILL_AGAIN_MS : timeout_ms);
    /* First, so that a step which others end at its deadline is still known to have timed out. */
    keep_deadlines(supervisor);
    read_signals(supervisor);
    obey(supervisor, &supervisor->agent);
    link_flush(&supervisor->srun);
    if (watched[0].revents)
        accept_agent(supervisor);
    return watched[3].revents & ~POLLOUT;
}

bool watch_for_srun(struct supervisor *supervisor)
{
    while (!supervisor->cause && !wait_for_events(supervisor))
        continue;
    return !supervisor->cause;
}

void watch_tasks(struct supervisor *supervisor)
{
    for (;;) {
        bool has_children = reap(supervisor);
        bool in_grace = supervisor->cause && !is_past(supervisor->kill_ms);

        if (!supervisor->tasks_left && !(in_grace && has_children))
            return;
        if (wait_for_events(supervisor)) {
            obey(supervisor, &supervisor->srun);
            if (supervisor->srun.fd < 0)
                begin_ending(supervisor, STATE_CANCELLED, SIGKILL);
        }
        keep_deadlines(supervisor);
    }
}
