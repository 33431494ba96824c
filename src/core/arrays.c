/* The records of an array: one at first, from which tasks are split as they come to differ. */
#include "core/state.h"

void array_join(struct core *core, struct live_job *job)
{
    struct live_job *leader = core_find_job(core, job->job.array.id, NULL);

    if (!leader)
        return;
    if (leader == job) {
        job->array = mem_zeroed(sizeof *job->array);
        job->array->leader = job;
        TAILQ_INIT(&job->array->records);
    }
    job->array = leader->array;
    TAILQ_INSERT_TAIL(&job->array->records, job, array_link);
    array_count(job, 1);
}

void array_leave(struct live_job *job)
{
    if (job->array)
        TAILQ_REMOVE(&job->array->records, job, array_link);
}

void array_count(struct live_job *job, int change)
{
    if (!job->array)
        return;
    if (job->job.state == STATE_PENDING)
        job->array->pending += change;
    else if (!state_is_final(job->job.state))
        job->array->active += change;
    if (job->array->pending)
        job->array->has_told_start = false;
}

bool array_is_over(const struct live_array *array)
{
    return !array->pending && !array->active;
}

bool array_is_at_limit(const struct live_array *array)
{
    int64_t limit = array->leader->job.spec.array_limit;

    return limit && array->active >= limit;
}

static bool has_task(const struct array *array, int64_t task)
{
    return array->waiting.count ? spans_have(&array->waiting, task) : array->task == task;
}

struct live_job *array_find_task(const struct live_array *array, int64_t task)
{
    if (has_task(&array->leader->job.array, task))
        return array->leader;
    /* It is most often among the latest. */
    for (struct live_job *record = TAILQ_LAST(&array->records, job_chain); record;
         record = TAILQ_PREV(record, job_chain, array_link))
        if (has_task(&record->job.array, task))
            return record;
    return NULL;
}

static void give_tasks(struct array *array, struct spans tasks)
{
    spans_done(&array->waiting);
    array->task = tasks.items[0].first;
    if (spans_count(&tasks) > 1)
        array->waiting = TAKE(tasks);
    spans_done(&tasks);
}

static void retire_piece(struct core *core, struct live_job *piece)
{
    struct live_job *leader = piece->array->leader;

    job_unretire(core, leader);
    job_retire(core, piece, piece->job.end_ms);
    if (array_is_over(piece->array))
        job_retire(core, leader, piece->job.end_ms);
}

struct live_job *array_split(struct core *core, struct live_job *job, const struct spans *wanted)
{
    struct array *array = &job->job.array;

    if (!array->waiting.count)
        return spans_have(wanted, array->task) ? job : NULL;

    struct spans taken = spans_take(&array->waiting, wanted);
    if (!taken.count)
        return NULL;
    if (!array->waiting.count) {
        give_tasks(array, taken);
        core_save_job(core, job);
        return job;
    }

    struct job copy = job_copy(&job->job);
    give_tasks(array, TAKE(array->waiting)); /* the last that is left is a task like any other */
    copy.id = ++core->last_job_id;
    give_tasks(&copy.array, taken);
    free(TAKE(copy.limit_code));
    forecast_done(&copy.forecast);
    vec_push(&core->changes.new_jobs)->id = copy.id; /* its script is the array's */
    ledger_count_submitted(core, job);
    queue_note_split(core, job);
    core_save_job(core, job);

    struct live_job *piece = core_add_job(core, copy);
    core_save_job(core, piece);
    if (state_is_final(copy.state))
        retire_piece(core, piece);
    return piece;
}
