/* The state's life cycle, and looking jobs up in it. */
#include <errno.h>
#include <inttypes.h>

#include "base/str.h"
#include "core/state.h"

static void restore_job(struct core *core, struct job *saved, int64_t now_ms)
{
    struct live_job *job = mem_zeroed(sizeof *job);

    job->job = TAKE(*saved);
    need_init(&job->need, &job->job.spec.demand, NULL); /* it was checked on submission */
    *vec_push(&core->jobs) = job;
    if (state_is_final(job->job.state))
        job_retire(core, job, now_ms);
    else if (job->job.state != STATE_PENDING)
        node_add_job(node_named(core, job->job.grant.node, now_ms), job);
}

struct core *core_new(struct config *config, int64_t owner_uid, struct snapshot *snapshot,
                      int64_t now_ms)
{
    struct core *core = mem_zeroed(sizeof *core);

    core->config = TAKE(*config);
    core->owner_uid = owner_uid;
    core->last_job_id = snapshot->last_job_id;
    TAILQ_INIT(&core->queue);
    TAILQ_INIT(&core->ended);
    vec_each (saved, &snapshot->nodes) {
        struct live_node *node = node_named(core, saved->node.name, now_ms);

        node_done(&node->node);
        node->node = TAKE(saved->node);
        node->verdict = TAKE(saved->verdict);
        core->generation = MAX(core->generation, node->node.generation);
    }
    vec_each (job, &snapshot->jobs)
        restore_job(core, job, now_ms);
    vec_each (step, &snapshot->steps) {
        struct live_job *job = core_find_job(core, step->key.job_id, NULL);

        if (job)
            *vec_push(&job->steps) = TAKE(*step);
    }
    configure_all(core, now_ms);
    return core;
}

void live_job_free(struct live_job *job)
{
    vec_each (step, &job->steps)
        step_done(step);
    vec_free(&job->steps);
    need_done(&job->need);
    job_done(&job->job);
    free(job);
}

void core_free(struct core *core)
{
    if (!core)
        return;
    vec_each (job, &core->jobs)
        live_job_free(*job);
    vec_each (node, &core->nodes)
        live_node_free(*node);
    vec_free(&core->jobs);
    vec_free(&core->nodes);
    vec_each (partition, &core->partitions)
        vec_free(&partition->nodes);
    vec_free(&core->partitions);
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

bool core_has_changes(const struct core *core)
{
    return !changes_are_empty(&core->changes);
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
        (struct saved_node){node_copy(&node->node), node_verdict_copy(&node->verdict)};
}

void core_note(struct core *core, const char *format, ...)
{
    char *text = STR_FORMAT_ARGS(format);

    *vec_push(&core->effects) = (struct effect){EFFECT_NOTE, .text = text};
}

size_t core_job_index(const struct core *core, int64_t id)
{
    size_t low = 0, high = core->jobs.count;

    while (low < high) {
        size_t middle = low + (high - low) / 2;

        if (core->jobs.items[middle]->job.id < id)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

struct live_job *core_find_job(const struct core *core, int64_t id, struct error *err)
{
    size_t index = core_job_index(core, id);

    if (index < core->jobs.count && core->jobs.items[index]->job.id == id)
        return core->jobs.items[index];
    error_set(err, ENOENT, "Invalid job id specified\njob %" PRId64 " %s", id,
              id > 0 && id <= core->last_job_id ? "ended a while ago; sacct has its record"
                                                : "has never been submitted");
    return NULL;
}

int core_check_admin(const struct core *core, struct caller caller, struct error *err)
{
    if (caller.uid == 0 || caller.uid == core->owner_uid ||
        ints_contain(&core->config.admin_uids, caller.uid))
        return 0;
    return error_set(
        err, EPERM,
        "Invalid user id\nonly root, SlurmUser or whoever started the cluster can do that");
}

struct live_job *core_find_own_job(const struct core *core, struct caller caller, int64_t id,
                                   struct error *err)
{
    struct live_job *job = core_find_job(core, id, err);

    if (!job || job->job.uid == caller.uid || core_check_admin(core, caller, NULL) == 0)
        return job;
    error_set(err, EPERM,
              "Access/permission denied\n"
              "job %" PRId64 " is another user's; only its owner or an admin can touch it",
              id);
    return NULL;
}
