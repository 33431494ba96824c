/*
 * Jobs that wait for others. Each job lists those that wait for it, so that its end costs only as
 * much as they are many. What is met is struck out for good, and so outlasts the other job's
 * record.
 */
#include <errno.h>
#include <inttypes.h>

#include "base/str.h"
#include "core/state.h"

enum verdict {
    UNMET,
    MET,
    NEVER,
};

/* Whether `id` waits for the job, however indirectly. */
static bool leads_to(const struct core *core, int64_t id, const struct job *job)
{
    AUTO(ints) to_visit = {0};
    AUTO(map) found = {0};
    struct live_job view;

    *vec_push(&to_visit) = id;
    while (to_visit.count) {
        struct map_key key = {.hash = (uint64_t)(id = to_visit.items[--to_visit.count])};
        struct slot *slot = roster_find(core, id);

        if (id && (id == job->id || id == job->array.id))
            return true;
        if (!slot || map_get(&found, key))
            continue;
        map_add(&found, key, slot);

        const struct job *other = &roster_peek(slot, &view)->job;
        vec_each (dependency, &other->dependencies.unmet)
            *vec_push(&to_visit) = dependency->job_id;
    }
    return false;
}

static int admit_one(const struct core *core, const struct job *job, struct dependency *dependency,
                     struct error *err)
{
    int64_t id = dependency->job_id;
    const struct live_job *other = core_find_job(core, id, NULL);
    bool needs_outcome = dependency->kind > DEPENDENCY_AFTERANY;

    dependency->on_array = other && other->array && other->array->leader == other;
    if (id > core->last_job_id)
        return error_set(err, ENOENT, DEPENDENCY_PROBLEM "job %" PRId64 " has never been submitted",
                         id);
    if (other && dependency->on_task &&
        !(dependency->on_array && array_find_task(other->array, dependency->task)))
        other = NULL;
    if (!other && needs_outcome)
        return error_set(err, ENOENT,
                         DEPENDENCY_PROBLEM "job %" PRId64 " has no such task, or it ended more "
                                            "than MinJobAge ago; sacct says how",
                         id);
    if (job->id && leads_to(core, id, job))
        return error_set(err, ELOOP, "Circular job dependency\njob %" PRId64 " waits for this one",
                         id);
    return 0;
}

int dependencies_admit(const struct core *core, const struct job *job, const char *text,
                       struct dependencies *dependencies, struct error *err)
{
    AUTO(dependencies) parsed = {0};

    if (dependencies_parse(&parsed, text, err) < 0)
        return -1;
    vec_each (dependency, &parsed.unmet)
        if (dependency->kind != DEPENDENCY_SINGLETON && admit_one(core, job, dependency, err) < 0)
            return -1;
    dependencies_done(dependencies);
    *dependencies = TAKE(parsed);
    return 0;
}

/* Those who wait for a whole array need not hear of each of its tasks. */
static struct ints *list_for(struct live_job *other, const struct dependency *dependency)
{
    bool by_task = dependency->on_task || dependency->kind == DEPENDENCY_AFTERCORR;

    return dependency->on_array && by_task ? &other->array->task_dependents : &other->dependents;
}

static void enlist(struct core *core, const struct live_job *job)
{
    vec_each (dependency, &job->job.dependencies.unmet) {
        struct live_job *other = core_find_job(core, dependency->job_id, NULL);
        struct ints *list = other ? list_for(other, dependency) : NULL;

        if (list && !(list->count && list->items[list->count - 1] == job->job.id))
            *vec_push(list) = job->job.id;
    }
}

static bool corresponds_to(const struct live_job *job, int64_t array_id)
{
    vec_each (dependency, &job->job.dependencies.unmet)
        if (dependency->kind == DEPENDENCY_AFTERCORR && dependency->job_id == array_id)
            return job->job.array.waiting.count;
    return false;
}

/* With aftercorr, the tasks whose counterparts have ended go their own way. */
static void split_counterparts(struct core *core, struct live_job *job,
                               const struct live_job *ended)
{
    if (!state_is_final(ended->job.state) || !corresponds_to(job, ended->job.array.id))
        return;

    AUTO(spans) tasks = job_array_tasks(&ended->job);
    struct live_job *piece = array_split(core, job, &tasks);
    if (piece && piece != job) {
        enlist(core, piece);
        review_soon(core, piece);
    }
}

void dependencies_watch(struct core *core, struct live_job *job)
{
    enlist(core, job);
    vec_each (dependency, &job->job.dependencies.unmet) {
        const struct live_job *other = core_find_job(core, dependency->job_id, NULL);

        if (other && other->array && corresponds_to(job, other->job.id))
            for (const struct live_job *record = other->array->leader; record;
                 record = TAILQ_NEXT(record, array_link))
                split_counterparts(core, job, record);
    }
}

/* What a job or a whole array has come to. */
struct fate {
    int64_t start_ms; /* 0 until it has started, or ended without */
    bool over;
    bool failed;
};

static struct fate fate_of_job(const struct job *job)
{
    return (struct fate){job->start_ms ?: job->end_ms, state_is_final(job->state),
                         job->state != STATE_COMPLETED};
}

static struct fate fate_of(const struct live_job *other, const struct dependency *dependency,
                           const struct job *waiter, int64_t now_ms)
{
    bool by_index = dependency->kind == DEPENDENCY_AFTERCORR && waiter->array.id;
    int64_t own = job_first_task(waiter);

    if (!dependency->on_array)
        return fate_of_job(&other->job);

    const struct live_job *task =
        dependency->on_task || by_index
            ? array_find_task(other->array, dependency->on_task ? dependency->task : own)
            : NULL;
    if (task)
        return fate_of_job(&task->job);
    if (dependency->on_task) /* it has been forgotten, so this is `after` or `afterany` */
        return (struct fate){now_ms, true};
    return (struct fate){other->array->pending ? 0 : other->job.start_ms ?: now_ms,
                         array_is_over(other->array), other->job.array.failures};
}

static enum verdict judge(struct core *core, struct live_job *job, struct dependency *dependency,
                          int64_t now_ms)
{
    const struct live_job *other = core_find_job(core, dependency->job_id, NULL);

    if (dependency->failed)
        return NEVER;
    if (dependency->kind == DEPENDENCY_SINGLETON)
        return namesakes_are_ahead(core, job) ? UNMET : MET;
    if (!other && !dependency->due_ms)
        return dependency->kind > DEPENDENCY_AFTERANY ? NEVER : MET;

    struct fate fate = other ? fate_of(other, dependency, &job->job, now_ms) : (struct fate){0};
    if (dependency->kind == DEPENDENCY_AFTER) {
        if (fate.start_ms && !dependency->due_ms) {
            dependency->due_ms = fate.start_ms + dependency->delay_min * 60 * 1000;
            core_save_job(core, job);
        }
        if (dependency->due_ms > now_ms)
            review_at(core, job, dependency->due_ms);
        return dependency->due_ms && dependency->due_ms <= now_ms ? MET : UNMET;
    }
    if (!fate.over || dependency->kind == DEPENDENCY_AFTERANY)
        return fate.over ? MET : UNMET;
    return fate.failed == (dependency->kind == DEPENDENCY_AFTERNOTOK) ? MET : NEVER;
}

enum reason dependencies_review(struct core *core, struct live_job *job, int64_t now_ms)
{
    struct dependencies *dependencies = &job->job.dependencies;
    size_t failed = 0, before = dependencies->unmet.count;
    bool changed = false;

    for (size_t i = before; i > 0; i--) {
        struct dependency *dependency = &dependencies->unmet.items[i - 1];
        enum verdict verdict = judge(core, job, dependency, now_ms);

        changed |= verdict != UNMET && !dependency->failed;
        dependency->failed = verdict == NEVER;
        failed += verdict == NEVER;
        if (verdict == MET)
            vec_remove(&dependencies->unmet, i - 1);
    }
    if (dependencies->any && dependencies->unmet.count < before)
        dependencies_done(dependencies);
    if (changed)
        core_save_job(core, job);
    if (!dependencies->unmet.count)
        return REASON_NONE;
    return failed >= (dependencies->any ? before : 1) ? REASON_DEPENDENCY_NEVER : REASON_DEPENDENCY;
}

bool dependencies_may_hold(const struct slot *slot)
{
    if (!slot->awake)
        return !slot->strand && !slot->retired_ms;
    return slot->awake->job.state == STATE_PENDING && slot->awake->job.dependencies.unmet.count;
}

/* Drops from the list those that wait for nothing now. */
static void prune(const struct core *core, struct ints *ids)
{
    size_t kept = 0;

    vec_each (id, ids) {
        const struct slot *slot = roster_find(core, *id);

        if (slot && dependencies_may_hold(slot))
            ids->items[kept++] = *id;
    }
    ids->count = kept;
}

static void notify(struct core *core, struct ints *dependents, const struct live_job *changed)
{
    prune(core, dependents);
    for (size_t i = 0, count = dependents->count; i < count; i++) { /* it may grow */
        struct slot *slot = roster_find(core, dependents->items[i]);

        if (slot->awake)
            split_counterparts(core, slot->awake, changed);
        review_soon_id(core, slot->id);
    }
}

void dependencies_notify(struct core *core, struct live_job *job)
{
    struct live_array *array = job->array;

    if (!array || array->leader != job)
        notify(core, &job->dependents, job);
    if (!array)
        return;
    notify(core, &array->task_dependents, job);
    if (!array->pending && (!array->has_told_start || !array->active))
        notify(core, &array->leader->dependents, job);
    array->has_told_start = !array->pending;
}
