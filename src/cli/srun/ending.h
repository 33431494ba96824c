/* srun's reasons to signal its step or to end it: its own signals, and tasks that have ended. */
#pragma once

#include "cli/srun/roster.h"
#include "cli/submit/job_options.h"

struct ending {
    const struct job_options *options;
    struct parts *parts;
    struct roster *roster;
    bool has_begun;
    bool gives_up; /* srun is not to wait for the step any longer */
    /* On the steady clock; 0 for none. */
    int64_t wait_ms; /* --wait */
    int64_t kill_ms;
    int64_t give_up_ms;
    int64_t interrupted_ms;
    int64_t continued_ms;
};

void ending_note_signals(struct ending *ending, const struct bitmap *signals);
/* After the roster has been told. */
void ending_note_task(struct ending *ending, const struct task_report *report);
/* Kills the step because it cannot go on. */
void ending_abort(struct ending *ending);

void ending_watch(const struct ending *ending, struct poll_set *set);
void ending_keep_deadlines(struct ending *ending);
