#include "cli/srun/session.h"

#include <errno.h>
#include <inttypes.h>
#include <signal.h>
#include <stdio.h>

#include "base/str.h"
#include "cli/client.h"
#include "cli/say.h"
#include "cli/srun/signals.h"
#include "cli/srun/streams.h"
#include "os/clock.h"
#include "os/socket.h"
#include "proto/link.h"

enum {
    SECOND_INTERRUPT_MS = 1000,
    INTERRUPT_GRACE_MS = 2000, /* for the tasks to act on a Ctrl-C before they are killed */
    GATHER_REPORTS_MS = 50,    /* so that tasks which fail together share a line */
    CONTINUED_MS = 1000,
};

struct session {
    const struct job_options *options;
    struct link supervisor;
    struct step_ready ready;
    struct streams *streams;
    int64_t tasks_ended;
    VEC(struct task_report) failed; /* not told to the user yet */
    struct step_end end;            /* once the supervisor has sent it */
    /* On the steady clock; 0 for none. */
    int64_t report_ms;
    int64_t kill_ms;
    int64_t interrupted_ms;
    int64_t continued_ms;
};

static void session_done(struct session *session)
{
    link_done(&session->supervisor);
    step_ready_done(&session->ready);
    streams_free(session->streams);
    vec_free(&session->failed);
    step_end_done(&session->end);
}

static int begin(struct session *session, const struct run_request *run, struct error *err)
{
    int fd = session->supervisor.fd;

    if (frame_expect(fd, MSG_STEP_READY, &session->ready, CLIENT_TIMEOUT_MS, err) < 0 ||
        frame_send(fd, MSG_RUN, run, err) < 0 || frame_expect(fd, MSG_OK, NULL, -1, err) < 0)
        return error_set(err, ECANCELED, "the step was ended before its tasks had started");
    session->streams = streams_new(session->options, &session->ready);
    for (int64_t task = 0; task < session->ready.step.ntasks; task++) {
        int stdio[3] = {-1, -1, -1};
        int result =
            streams_add_task(session->streams, stdio, err) ?: socket_send_stdio(fd, stdio, err);

        for (size_t i = 0; i < COUNT_OF(stdio); i++)
            fd_close_at(&stdio[i]);
        if (result < 0)
            return -1;
    }
    return 0;
}

static void say_failure(const struct session *session, const struct bitmap *tasks,
                        struct exit_status exit)
{
    AUTO_FREE char *list = bitmap_format(tasks);
    AUTO_FREE char *how = exit.signal ? str_copy(strsignal((int)exit.signal))
                                      : str_format("Exited with exit code %" PRId64, exit.code);

    say_error("%s: task%s %s: %s", session->ready.step.grant.node, str_plural(bitmap_count(tasks)),
              list, how);
}

static void report_failures(struct session *session)
{
    while (session->failed.count) {
        struct exit_status exit = session->failed.items[0].exit;
        AUTO(bitmap) tasks = {0};

        for (size_t i = session->failed.count; i > 0; i--) {
            const struct task_report *report = &session->failed.items[i - 1];

            if (report->exit.code == exit.code && report->exit.signal == exit.signal) {
                bitmap_set(&tasks, (int)report->task);
                vec_remove(&session->failed, i - 1);
            }
        }
        say_failure(session, &tasks, exit);
    }
    session->report_ms = 0;
}

static void note_task_end(struct session *session, const struct task_report *report)
{
    session->tasks_ended++;
    if (!exit_status_for_shell(report->exit) || report->task < 0 || report->task >= TASKS_MAX)
        return;
    *vec_push(&session->failed) = *report;
    session->report_ms = session->report_ms ?: clock_steady_ms() + GATHER_REPORTS_MS;
}

static void hear_supervisor(struct session *session)
{
    for (;;) {
        AUTO(message) message = {0};

        if (!link_receive(&session->supervisor, &message))
            return;
        if (message.type == MSG_TASK_ENDED)
            note_task_end(session, message.body);
        if (message.type == MSG_NOTICE)
            fputs(((struct notice *)message.body)->text ?: "", stderr);
        if (message.type == MSG_STEP_DONE) {
            session->end = TAKE(*(struct step_end *)message.body);
            link_done(&session->supervisor);
        }
    }
}

static void end_step(struct session *session, int signal)
{
    link_send(&session->supervisor, MSG_SIGNAL_STEP,
              &(struct step_signal){.signal = signal, .cause = STATE_CANCELLED});
}

static void force_end(struct session *session)
{
    say("forcing job termination");
    end_step(session, SIGKILL);
    session->kill_ms = 0;
}

static bool is_within(int64_t since_ms, int64_t span_ms)
{
    return since_ms && clock_steady_ms() - since_ms <= span_ms;
}

static void interrupt(struct session *session)
{
    AUTO_FREE char *step = step_key_format(&session->ready.step.key);

    if (session->kill_ms) {
        force_end(session);
    } else if (session->options->quit_on_interrupt ||
               is_within(session->interrupted_ms, SECOND_INTERRUPT_MS)) {
        say("sending Ctrl-C to StepId=%s", step);
        end_step(session, SIGINT);
        session->kill_ms = clock_steady_ms() + INTERRUPT_GRACE_MS;
    } else {
        say("interrupt (one more within 1 sec to abort)");
        session->interrupted_ms = clock_steady_ms();
    }
}

static void act_on_signals(struct session *session, const struct bitmap *signals)
{
    if (bitmap_has(signals, SIGCONT))
        session->continued_ms = clock_steady_ms();
    bitmap_each (signal, signals)
        if (signal == SIGUSR1 || signal == SIGUSR2 || signal == SIGALRM)
            link_send(&session->supervisor, MSG_SIGNAL_STEP,
                      &(struct step_signal){.signal = signal, .tasks_only = true});
    if (bitmap_has(signals, SIGINT))
        interrupt(session);
    /*
     * CONT and then TERM: the job that srun itself runs in is ending, and its tasks get KillWait.
     */
    if (bitmap_has(signals, SIGTERM) && is_within(session->continued_ms, CONTINUED_MS))
        end_step(session, 0);
    else if (signals_demand_end(signals))
        force_end(session);
}

static int sooner(int timeout_ms, int other_ms)
{
    return timeout_ms < 0 || other_ms < 0 ? MAX(timeout_ms, other_ms) : MIN(timeout_ms, other_ms);
}

/* Returns false if the user will not wait for the rest of the output. */
static bool take_turn(struct session *session, int signal_fd)
{
    struct pollfd others[] = {{signal_fd, POLLIN}, link_pollfd(&session->supervisor)};

    streams_turn(session->streams, others, COUNT_OF(others),
                 sooner(clock_until(session->kill_ms), clock_until(session->report_ms)));

    AUTO(bitmap) signals = others[0].revents ? signals_read(signal_fd) : (struct bitmap){0};
    if (session->supervisor.fd < 0)
        return !signals_demand_end(&signals) && !bitmap_has(&signals, SIGINT);
    act_on_signals(session, &signals);
    if (others[1].revents) {
        link_flush(&session->supervisor);
        hear_supervisor(session);
    }
    if (session->supervisor.fd < 0) {
        session->kill_ms = session->report_ms = 0;
        streams_wind_up(session->streams);
    }
    if (clock_until(session->kill_ms) == 0)
        force_end(session);
    if (clock_until(session->report_ms) == 0)
        report_failures(session);
    return true;
}

static int conclude(struct session *session)
{
    const struct step_end *end = &session->end;

    if (end->state == STATE_OUT_OF_MEMORY)
        return say_error("%s: Out Of Memory", session->ready.step.grant.node);
    report_failures(session);
    if (!state_is_final(end->state))
        return say_error("lost the step's supervisor, so the step has failed");
    if (end->failure && !session->tasks_ended) /* else the task has said so itself */
        say_error("%s", end->failure);
    return exit_status_for_shell(end->exit) ?: streams_failed(session->streams);
}

int session_run(int supervisor_fd, int signal_fd, const struct job_options *options,
                const struct run_request *run)
{
    AUTO(session) session = {options, {supervisor_fd}};
    AUTO(error) err = {0};

    /* Opening a file can block, and there is nothing to pass a signal on to yet. */
    signals_let_end(true);
    int begun = begin(&session, run, &err);
    signals_let_end(false);
    if (begun < 0) {
        hear_supervisor(&session); /* if it hung up, it has said why */
        return say_error("Application launch failed: %s", session.end.failure ?: err.text);
    }
    while (session.supervisor.fd >= 0 || streams_are_busy(session.streams))
        if (!take_turn(&session, signal_fd))
            break;
    return conclude(&session);
}
