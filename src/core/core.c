/* The state's parts, and looking jobs up in it. */
#include <errno.h>
#include <inttypes.h>

#include "base/str.h"
#include "core/accounts.h"

void live_job_find_partitions(const struct core *core, struct live_job *job)
{
    AUTO(strv) names = {0};

    vec_free(&job->partitions);
    strv_split(&names, job->job.spec.partition, ",");
    vec_each (name, &names)
        if (partition_find(core, *name))
            *vec_push(&job->partitions) = partition_find(core, *name);
}

void live_job_work_out(const struct core *core, struct live_job *job)
{
    shape_done(&job->shape);
    shape_init(&job->shape, &job->job.spec.demand, NULL); /* it was checked on submission */
    job->job.least_nodes = job->shape.min_nodes;
    live_job_find_partitions(core, job);
}

struct live_job *core_add_job(struct core *core, struct job job)
{
    struct live_job *live = mem_zeroed(sizeof *live);

    live->job = job;
    live_job_work_out(core, live);
    roster_add(core, live);
    array_join(core, live);
    roster_touch(core, live);
    namesakes_update(core, live);
    ledger_count_submitted(core, live);
    return live;
}

void live_job_free(struct live_job *job)
{
    vec_each (step, &job->steps)
        step_done(step);
    vec_free(&job->steps);
    vec_free(&job->nodes);
    vec_free(&job->partitions);
    ints_done(&job->dependents);
    hindrance_done(&job->hindrance);
    tallies_done(&job->charged);
    if (job->array && job->job.id == job->job.array.id) {
        ints_done(&job->array->task_dependents);
        free(job->array);
    }
    shape_done(&job->shape);
    job_done(&job->job);
    free(job);
}

void core_free(struct core *core)
{
    if (!core)
        return;
    namesakes_free(core);
    queue_free(core);
    roster_free(core->roster);
    partitions_free(core);
    vec_each (node, &core->nodes)
        live_node_free(*node);
    vec_free(&core->nodes);
    vec_free(&core->by_spool);
    vec_free(&core->mentions);
    vec_free(&core->keys);
    ints_done(&core->to_review);
    vec_free(&core->alarms);
    registry_done(&core->registry);
    vec_free(&core->walk.waiting);
    tallies_done(&core->totals);
    ledgers_free(core);
    book_done(&core->book);
    reservation_list_done(&core->reservations);
    config_done(&core->config);
    changes_done(&core->changes);
    effects_done(&core->effects);
    free(core);
}

void effects_done(struct effects *effects)
{
    vec_each (effect, effects) {
        free(effect->node);
        free(effect->text);
        job_done(&effect->job);
        step_done(&effect->step);
    }
    vec_free(effects);
}

struct changes core_take_changes(struct core *core)
{
    return TAKE(core->changes);
}

const struct changes *core_changes(const struct core *core)
{
    return &core->changes;
}

struct effects core_take_effects(struct core *core)
{
    return TAKE(core->effects);
}

void core_save_job(struct core *core, const struct live_job *job)
{
    struct job_list *rows = &core->changes.jobs;

    /* One event often moves a job twice, and only its last row needs writing. */
    if (rows->count && rows->items[rows->count - 1].id == job->job.id)
        job_done(&rows->items[--rows->count]);
    *vec_push(rows) = job_copy(&job->job);
}

void core_save_step(struct core *core, const struct step *step)
{
    *vec_push(&core->changes.steps) = step_copy(step);
}

void core_save_node(struct core *core, const struct live_node *node)
{
    *vec_push(&core->changes.nodes) =
        saved_node_copy(&(struct saved_node){node->node, node->verdict, node->arrears});
}

void core_note(struct core *core, const char *format, ...)
{
    char *text = STR_FORMAT_ARGS(format);

    *vec_push(&core->effects) = (struct effect){EFFECT_NOTE, .text = text};
}

static int compare_ids(const void *a, const void *b)
{
    return COMPARE((*(struct live_job *const *)a)->job.id, (*(struct live_job *const *)b)->job.id);
}

struct live_jobs core_started_jobs(const struct core *core)
{
    struct live_jobs jobs = {0};

    vec_each (node, &core->nodes)
        vec_each (job, &(*node)->jobs)
            if ((*job)->nodes.items[0] == *node)
                *vec_push(&jobs) = *job;
    vec_sort(&jobs, compare_ids);
    return jobs;
}

void live_jobs_done(struct live_jobs *jobs)
{
    vec_free(jobs);
}

struct live_job *core_find_job(const struct core *core, int64_t id, struct error *err)
{
    struct slot *slot = roster_find(core, id);

    if (slot)
        return roster_wake(core, slot);
    error_set(err, ENOENT, "Invalid job id specified\njob %" PRId64 " %s", id,
              id > 0 && id <= core->last_job_id ? "ended a while ago; sacct has its record"
                                                : "has never been submitted");
    return NULL;
}

struct caller caller_copy(struct caller caller)
{
    struct caller copy = {caller.uid, caller.gid, .host = str_copy(caller.host)};

    vec_each (group, &caller.groups)
        *vec_push(&copy.groups) = *group;
    return copy;
}

void caller_done(struct caller *copy)
{
    ints_done(&copy->groups);
    free(TAKE(copy->host));
}

static int check_level(const struct core *core, struct caller caller, enum admin_level level,
                       struct error *err)
{
    const struct user *user = book_user(&core->book, caller.uid);

    if (caller.host)
        return error_set(
            err, EPERM,
            "Invalid user id\nonly an admin can do that, and only on the controller's host");
    if (caller.uid == 0 || caller.uid == core->owner_uid ||
        ints_contain(&core->config.admin_uids, caller.uid) || (user && user->level >= level))
        return 0;
    return error_set(err, EPERM,
                     "Invalid user id\nonly root, SlurmUser or whoever started the cluster can do "
                     "that, or a user with AdminLevel=%s",
                     admin_level_names[level]);
}

int core_check_admin(const struct core *core, struct caller caller, struct error *err)
{
    return check_level(core, caller, ADMIN_FULL, err);
}

int core_check_operator(const struct core *core, struct caller caller, struct error *err)
{
    return check_level(core, caller, ADMIN_OPERATOR, err);
}

bool core_may_see(const struct core *core, struct caller caller, enum private_data what)
{
    return !bitmap_has(&core->config.settings.policy.private_data, what) ||
           core_check_operator(core, caller, NULL) == 0;
}

struct live_job *core_find_own_job(const struct core *core, struct caller caller, int64_t id,
                                   struct error *err)
{
    struct live_job *job = core_find_job(core, id, err);

    if (!job || job->job.uid == caller.uid || core_check_operator(core, caller, NULL) == 0)
        return job;
    error_set(err, EPERM,
              "Access/permission denied\n"
              "job %" PRId64 " is another user's; only its owner or an admin can touch it",
              id);
    return NULL;
}
