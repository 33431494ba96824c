/* A core, from what was saved of the last one. */
#include "core/accounts.h"

static void restore_job(struct core *core, struct live_job *live, int64_t now_ms)
{
    const struct job *job = &live->job;

    if (state_is_final(job->state)) {
        if (job->id != job->array.id)
            job_retire(core, live, now_ms);
        return;
    }
    vec_each (grant, &job->grants)
        node_add_job(node_named(core, grant->node, now_ms), live);
    dependencies_watch(core, live);
    if (job->state == STATE_PENDING && job->eligible_ms && job->eligible_ms <= now_ms &&
        job->spec.begin_ms <= now_ms && !job->spec.deadline_ms)
        queue_restore(core, live);
    else
        review_soon(core, live);
}

/* Each is asleep again before the next is unpacked, so that a restart needs no more memory. */
static void restore_jobs(struct core *core, struct job_parcels *parcels, int64_t now_ms)
{
    AUTO(ints) waiting = {0}; /* for others, which may have higher ids */
    AUTO(live_jobs) leaders = {0};

    vec_each (parcel, parcels) {
        struct job job;

        parcel_unpack(TAKE(*parcel), &job);

        struct live_job *live = core_add_job(core, job);
        if (job.id == job.array.id)
            *vec_push(&leaders) = live;
        if (job.dependencies.unmet.count)
            *vec_push(&waiting) = job.id;
        else
            restore_job(core, live, now_ms);
        roster_rest(core, live);
    }
    vec_each (id, &waiting) {
        struct live_job *live = core_find_job(core, *id, NULL);

        restore_job(core, live, now_ms);
        roster_rest(core, live);
        roster_tick(core);
    }
    vec_each (leader, &leaders)
        if (array_is_over((*leader)->array))
            job_retire(core, *leader, now_ms);
}

struct core *core_new(struct config *config, int64_t owner_uid, struct snapshot *snapshot,
                      int64_t now_ms)
{
    struct core *core = mem_zeroed(sizeof *core);

    core->config = TAKE(*config);
    core->owner_uid = owner_uid;
    core->last_job_id = snapshot->last_job_id;
    core->restored_ms = snapshot->restoration.at_ms;
    core->roster = roster_new();
    core->registry = TAKE(snapshot->registry);
    members_index(core);
    core->walk.number = core->plan.number = 1;
    core->book = snapshot->book.version ? TAKE(snapshot->book) : book_default();
    core->reservations = TAKE(snapshot->reservations);
    vec_each (ledger, &snapshot->ledgers)
        ledgers_restore(core, ledger);
    ledgers_link(core);
    TAILQ_INIT(&core->ended);
    vec_each (saved, &snapshot->nodes) {
        struct live_node *node = node_named(core, saved->node.name, now_ms);

        node_done(&node->node);
        node->node = TAKE(saved->node);
        node_file_spool(core, node);
        node->verdict = TAKE(saved->verdict);
        node->arrears = TAKE(saved->arrears);
        core->generation = MAX(core->generation, node->node.generation);
    }
    restore_jobs(core, &snapshot->jobs, now_ms);
    vec_each (step, &snapshot->steps) {
        struct live_job *job = core_find_job(core, step->key.job_id, NULL);

        if (job)
            *vec_push(&job->steps) = TAKE(*step);
    }
    configure_all(core, now_ms);

    AUTO(live_jobs) started = core_started_jobs(core);
    vec_each (job, &started)
        ledger_resume(core, *job);
    return core;
}
