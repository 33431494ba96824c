#include "cli/sacct/cells.h"

#include "base/str.h"
#include "cli/output/job_cells.h"
#include "model/shape.h"

enum state sacct_state_of(const struct job *job)
{
    if (job->state != STATE_COMPLETING)
        return job->state;
    return job->outcome == STATE_PENDING ? STATE_REQUEUED : job->outcome;
}

enum state sacct_row_state(const struct row *row)
{
    const struct step *step = row->step;

    if (!step || (step->state == STATE_RUNNING && row->job->state == STATE_SUSPENDED))
        return sacct_state_of(row->job);
    /* In Slurm it is the job that is requeued or times out, and that cancels its steps. */
    if (step->state == STATE_REQUEUED ||
        (step->state == STATE_TIMEOUT && step->key.id == STEP_BATCH))
        return STATE_CANCELLED;
    /* Likewise, a step that any signal ended was cancelled, though its job may have failed. */
    return step->state == STATE_FAILED && step->end.exit.signal ? STATE_CANCELLED : step->state;
}

/* Of a job that was stopped from outside, only the steps tell how their processes died. */
struct exit_status sacct_row_exit(const struct row *row)
{
    enum state ending = sacct_state_of(row->job);

    if (row->step)
        return row->step->end.exit;
    if (ending == STATE_CANCELLED || ending == STATE_TIMEOUT || ending == STATE_REQUEUED)
        return (struct exit_status){0};
    return row->job->exit;
}

struct usage sacct_row_usage(const struct row *row)
{
    if (row->step)
        return row->step->end.usage;

    AUTO(rows) steps = rows_of_steps(row);
    struct usage sum = {0};
    vec_each (step_row, &steps) {
        sum.user_cpu_ms += step_row->step->end.usage.user_cpu_ms;
        sum.system_cpu_ms += step_row->step->end.usage.system_cpu_ms;
    }
    return sum;
}

char *cell_obstacle(const struct row *row)
{
    enum reason reason = row->job->reason;
    bool blocked =
        row->job->state == STATE_PENDING && reason != REASON_PRIORITY && reason != REASON_RESOURCES;

    return str_copy(blocked ? job_reason(row->job) : reason_names[REASON_NONE]);
}

int64_t cell_planned_s(const struct row *row)
{
    int64_t since_ms = row->job->eligible_ms, until_ms = cell_start_ms(row) ?: row->view->now_ms;

    return since_ms ? MAX(until_ms / 1000 - since_ms / 1000, 0) : 0;
}

int64_t cell_requested_cpus(const struct row *row)
{
    return row->step ? cell_cpus(row) : shape_totals(&row->job->spec.demand).cpus;
}
