/* How many jobs have come and gone, for sdiag. */
#include "core/accounts.h"

void counts_note_end(struct core *core, const struct job *job)
{
    struct job_counts *counts = &core->counts;
    int64_t *count = job->state == STATE_COMPLETED   ? &counts->completed
                     : job->state == STATE_CANCELLED ? &counts->cancelled
                                                     : &counts->failed;

    *count += MAX(spans_count(&job->array.waiting), 1);
}

struct job_counts core_job_counts(const struct core *core)
{
    struct job_counts counts = core->counts;

    counts.queued = core->queued;
    vec_each (ledger, &core->ledgers) {
        counts.running += (*ledger)->running_jobs;
        counts.pending += (*ledger)->submitted_jobs - (*ledger)->running_jobs;
    }
    return counts;
}

void core_reset_job_counts(struct core *core)
{
    core->counts = (struct job_counts){0};
}
