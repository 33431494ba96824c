#include "cli/srun/ending.h"

#include <inttypes.h>
#include <signal.h>

#include "cli/say.h"
#include "cli/srun/signals.h"
#include "os/clock.h"

enum {
    SECOND_INTERRUPT_MS = 1000,
    INTERRUPT_GRACE_MS = 2000, /* for the tasks to act on a Ctrl-C before they are killed */
    CONTINUED_MS = 1000,
    LAST_WORDS_MS = 2000, /* beyond KillWait */
};

static const struct step_ready *ready_of(const struct ending *ending)
{
    return &ending->parts->items[0].ready;
}

static void pass_on(const struct ending *ending, int signal, bool tasks_only)
{
    parts_send(ending->parts, MSG_SIGNAL_STEP,
               &(struct step_signal){.signal = signal, .tasks_only = tasks_only});
}

static void end_step(struct ending *ending, enum state cause, int signal)
{
    parts_send(ending->parts, MSG_SIGNAL_STEP,
               &(struct step_signal){.signal = signal, .cause = cause});
    ending->has_begun = true;
    ending->wait_ms = 0;
    if (signal != SIGKILL)
        return;
    ending->kill_ms = 0;
    if (!ending->give_up_ms)
        ending->give_up_ms =
            clock_steady_ms() + ready_of(ending)->settings.kill_wait_ms + LAST_WORDS_MS;
}

/* As in Slurm, a step that srun is made to end is cancelled, but a job has failed. */
static void end_for_fault(struct ending *ending, int signal)
{
    end_step(ending, ending->options->job_id ? STATE_CANCELLED : STATE_FAILED, signal);
}

static void terminate(struct ending *ending, int signal)
{
    AUTO_FREE char *step = step_key_format(&ready_of(ending)->key);

    roster_tell_failures(ending->roster);
    if (!ending->options->quiet)
        say("Terminating StepId=%s", step);
    end_for_fault(ending, signal);
}

void ending_abort(struct ending *ending)
{
    if (!ending->has_begun)
        end_for_fault(ending, SIGKILL);
}

static void force_end(struct ending *ending)
{
    say("forcing job termination");
    end_for_fault(ending, SIGKILL);
}

static bool is_within(int64_t since_ms, int64_t span_ms)
{
    return since_ms && clock_steady_ms() - since_ms <= span_ms;
}

static void interrupt(struct ending *ending)
{
    AUTO_FREE char *step = step_key_format(&ready_of(ending)->key);
    bool insists = ending->options->quit_on_interrupt ||
                   is_within(ending->interrupted_ms, SECOND_INTERRUPT_MS);

    ending->interrupted_ms = clock_steady_ms();
    if (ending->give_up_ms) {
        ending->gives_up = true;
    } else if (ending->kill_ms) {
        force_end(ending);
    } else if (insists) {
        say("sending Ctrl-C to StepId=%s", step);
        end_step(ending, STATE_CANCELLED, SIGINT);
        ending->kill_ms = clock_steady_ms() + INTERRUPT_GRACE_MS;
    } else if (ending->options->disable_status) {
        say("sending Ctrl-C to StepId=%s", step);
        pass_on(ending, SIGINT, false);
    } else {
        say("interrupt (one more within 1 sec to abort)");
        roster_tell_status(ending->roster);
    }
}

void ending_note_signals(struct ending *ending, const struct bitmap *signals)
{
    if (bitmap_has(signals, SIGCONT))
        ending->continued_ms = clock_steady_ms();
    bitmap_each (signal, signals)
        if (signal == SIGUSR1 || signal == SIGUSR2 || signal == SIGALRM)
            pass_on(ending, signal, true);
    if (bitmap_has(signals, SIGINT))
        interrupt(ending);
    /* CONT and then TERM: the job that srun runs in is ending, and its tasks get KillWait. */
    if (bitmap_has(signals, SIGTERM) && is_within(ending->continued_ms, CONTINUED_MS))
        end_step(ending, STATE_CANCELLED, 0);
    else if (signals_demand_end(signals))
        force_end(ending);
}

static int64_t wait_s_of(const struct ending *ending)
{
    const struct job_options *options = ending->options;

    return options->has_wait ? options->wait_s : ready_of(ending)->settings.srun.wait_ms / 1000;
}

static bool kills_on_bad_exit(const struct ending *ending)
{
    const struct job_options *options = ending->options;

    return options->has_kill_on_bad_exit ? options->kill_on_bad_exit
                                         : ready_of(ending)->settings.srun.kill_on_bad_exit;
}

void ending_note_task(struct ending *ending, const struct task_report *report)
{
    if ((size_t)ending->roster->ended == ending->roster->tasks.count)
        ending->wait_ms = 0;
    else if (ending->has_begun)
        return;
    else if (exit_status_for_shell(report->exit) && kills_on_bad_exit(ending))
        terminate(ending, 0);
    else if (!ending->wait_ms && wait_s_of(ending))
        ending->wait_ms = clock_steady_ms() + wait_s_of(ending) * 1000;
}

void ending_watch(const struct ending *ending, struct poll_set *set)
{
    poll_set_limit(set, clock_until(ending->wait_ms));
    poll_set_limit(set, clock_until(ending->kill_ms));
    poll_set_limit(set, clock_until(ending->give_up_ms));
}

void ending_keep_deadlines(struct ending *ending)
{
    if (clock_until(ending->wait_ms) == 0) {
        say("First task exited %" PRId64 "s ago", wait_s_of(ending));
        roster_tell_status(ending->roster);
        terminate(ending, SIGKILL);
    }
    if (clock_until(ending->kill_ms) == 0)
        force_end(ending);
    if (clock_until(ending->give_up_ms) == 0) {
        say_error("Timed out waiting for job step to complete");
        ending->gives_up = true;
    }
}
