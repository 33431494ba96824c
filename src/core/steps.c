/*
 * Steps within a job. As in Slurm, a step takes all of the job's CPUs and GPUs unless it says
 * otherwise, and waits while another has them. Batch scripts and --overlap steps hold nothing.
 */
#include <errno.h>
#include <inttypes.h>
#include <string.h>

#include "base/str.h"
#include "core/state.h"
#include "sched/explain.h"

enum {
    LIVE_STEPS_MAX = 10000,
    STEP_SPEC_MAX_BYTES = 1536,
};

/* What a job's steps choose from. It comes from the grant alone, whatever the node says now. */
struct holdings {
    struct inventory inventory; /* its strings are borrowed */
    struct site site;
    struct pool pool;
};

static void holdings_init(struct holdings *holdings, const struct live_job *job)
{
    const struct grant *grant = &job->job.grant;
    const struct gpu_list *on_node = &job->node->node.inventory.gpus;
    struct inventory *inventory = &holdings->inventory;

    *holdings = (struct holdings){0};
    vec_each (gpu, &grant->gpus) {
        int index = grant_find_gpu(gpu, on_node);
        struct gpu *own = vec_push(&inventory->gpus);

        *own = (struct gpu){gpu->uuid, index < 0 ? NULL : on_node->items[index].model, gpu->type,
                            .file = gpu->file};
        if (gpu->slice_file)
            vec_push(&own->more_files)->path = gpu->slice_file;
    }
    pool_add_grant(&holdings->pool, grant, inventory);
    holdings->pool.mem_mib = grant->mem_mib ?: job->node->whole.mem_mib;
    vec_each (gres, &grant->gres) {
        *vec_push(&inventory->gres) =
            (struct gres_item){gres->name, gres->type, .no_consume = true};
        *vec_push(&holdings->pool.gres) = gres->count;
    }
    holdings->site = (struct site){inventory, holdings->pool.mem_mib};
}

static void holdings_done(struct holdings *holdings)
{
    vec_each (gpu, &holdings->inventory.gpus)
        vec_free(&gpu->more_files);
    vec_free(&holdings->inventory.gpus);
    vec_free(&holdings->inventory.gres);
    pool_done(&holdings->pool);
}

/* Resources other than GPUs are the whole job's, for all of its steps. */
static struct grant grant_for_step(const struct pool *taken, const struct holdings *holdings,
                                   const struct grant *of_job)
{
    struct pool own = *taken;

    own.gres.count = 0;
    struct grant grant = pool_to_grant(&own, &holdings->inventory, of_job->node);
    vec_each (gres, &of_job->gres)
        *vec_push(&grant.gres) = granted_gres_copy(gres);
    return grant;
}

struct step *step_find(const struct live_job *job, int64_t step_id)
{
    vec_each (step, &job->steps)
        if (step->key.id == step_id)
            return step;
    return NULL;
}

bool step_is_lead(const struct job *job, const struct step *step)
{
    return step->key.id == (job_is_batch(job) ? STEP_BATCH : 0);
}

void step_launch(struct core *core, const struct live_job *job, const struct step *step)
{
    *vec_push(&core->effects) = (struct effect){EFFECT_LAUNCH, str_copy(job->node->node.name),
                                                job_copy(&job->job), step_copy(step)};
}

void step_send(struct core *core, const struct live_node *node, struct step_signal signal)
{
    *vec_push(&core->effects) =
        (struct effect){EFFECT_SIGNAL, str_copy(node->node.name), .signal = signal};
}

static void start(struct core *core, struct live_job *job, struct step *step, struct grant grant,
                  int64_t now_ms)
{
    state_move(&step->state, STATE_RUNNING);
    step->grant = grant;
    step->start_ms = now_ms;
    core_save_step(core, step);
    step_launch(core, job, step);
}

void step_start_own(struct core *core, struct live_job *live, int64_t id, int64_t now_ms)
{
    struct job *job = &live->job;
    bool by_srun = id == 0;
    struct step *step = vec_push(&live->steps);

    *step = (struct step){
        .key = {job->id, job->attempt, id},
        .spec = {.name = by_srun ? str_copy(job->spec.name) : step_id_format(id),
                 .overlap = !by_srun,
                 .srun = by_srun ? str_copy(job->spec.srun) : NULL},
        .ntasks = by_srun ? demand_tasks(&job->spec.demand) : 1,
    };
    start(core, live, step, grant_copy(&job->grant), now_ms);
}

/* --gres=none and --gres=gpu:0 do, and a --gres with only other resources does not. */
static bool names_gpus(const struct demand *demand)
{
    AUTO(gpu_asks) gpus = {0};
    AUTO(gres_specs) others = {0};

    gpu_asks_parse(&gpus, demand, NULL);
    gres_asks_parse(&others, demand, NULL);
    return gpus.count || demand->gpus || demand->gpus_per_node || (demand->gres && !others.count);
}

/* What a step needs, once all that its spec leaves out has been taken from the job. */
static int step_need(struct need *need, const struct live_job *job, const struct step_spec *spec,
                     int64_t *ntasks, struct error *err)
{
    const struct demand *of_job = &job->job.spec.demand;
    struct demand demand = spec->demand;
    AUTO_FREE char *all_gpus = str_format("%zu", job->job.grant.gpus.count);

    demand.cpus_per_task = demand.cpus_per_task ?: of_job->cpus_per_task;
    demand.ntasks = demand.ntasks ?: demand.ntasks_per_node ?: demand_tasks(of_job);
    if (!names_gpus(&demand))
        demand.gpus = all_gpus;
    if (need_init(need, &demand, err) < 0)
        return -1;
    if (!spec->exact && !demand.cpus_per_task && !demand.cpus_per_gpu)
        need->cpus = MAX(need->cpus, bitmap_count(&job->job.grant.cpus));
    if (need->mem_mib == MEM_ALL)
        need->mem_mib = 0; /* for a step, --mem=0 shares all of the job's */
    *ntasks = demand.ntasks;
    return 0;
}

static void remove_held(struct pool *pool, const struct holdings *holdings, const struct step *step)
{
    AUTO(pool) held = {0};

    if (!step->spec.overlap)
        pool_add_grant(&held, &step->grant, &holdings->inventory);
    pool_remove(pool, &held);
}

void step_start_waiting(struct core *core, struct live_job *job, int64_t now_ms)
{
    if (step_find(job, STEP_PROLOG))
        return;

    AUTO(holdings) holdings;
    holdings_init(&holdings, job);
    AUTO(pool) unused = pool_copy(&holdings.pool);
    vec_each (step, &job->steps)
        remove_held(&unused, &holdings, step);

    vec_each (step, &job->steps) {
        AUTO(need) need = {0};

        if (step->state != STATE_PENDING ||
            step_need(&need, job, &step->spec, &step->ntasks, NULL) < 0)
            continue;

        AUTO(pool) all = pool_copy(&holdings.pool);
        struct pool *source = step->spec.overlap ? &all : &unused;
        if (!place_check(&holdings.site, source, &need).resource) {
            AUTO(pool) taken = place_take(&holdings.site, source, &need);

            start(core, job, step, grant_for_step(&taken, &holdings, &job->job.grant), now_ms);
        }
    }
}

static int check_fits_job(const struct live_job *job, const struct need *need, struct error *err)
{
    static const char *const refusals[] = {
        [RESOURCE_CPUS] = "More processors requested than permitted",
        [RESOURCE_MEMORY] = "Memory required by task is not available",
        [RESOURCE_GPUS] = "Invalid generic resource (gres) specification",
        [RESOURCE_GRES] = "Invalid generic resource (gres) specification",
    };
    AUTO(holdings) holdings;

    holdings_init(&holdings, job);
    struct shortfall shortfall = place_check(&holdings.site, &holdings.pool, need);
    if (!shortfall.resource)
        return 0;

    AUTO_FREE char *why = explain_shortfall(&shortfall, "its job");
    return error_set(err, ENOSPC, "%s\nthe step %s", refusals[shortfall.resource], why);
}

static int check_request(const struct live_job *live, struct caller caller,
                         const struct step_spec *spec, struct error *err)
{
    const struct job *job = &live->job;

    if (caller.uid != job->uid)
        return error_set(err, EPERM,
                         "Access/permission denied\nonly a job's owner can run a step in it");
    if (job->state == STATE_PENDING)
        return error_set(err, EBUSY, "Job is pending execution\nwait until it runs");
    if (job->state != STATE_RUNNING)
        return error_set(err, EALREADY,
                         "Job/step already completing or completed\n"
                         "to run in a new job, unset SLURM_JOB_ID and leave out --jobid");
    if (!spec->name || !spec->srun || record_size(&step_spec_schema, spec) > STEP_SPEC_MAX_BYTES)
        return error_set(
            err, EINVAL,
            "a step needs an srun and a name, and its options must be under %d bytes together",
            STEP_SPEC_MAX_BYTES);
    if (spec->time_limit_min < 0 || spec->time_limit_min > TIME_LIMIT_MAX_MIN)
        return error_set(err, EINVAL,
                         "Requested time limit is invalid (missing or exceeds some limit)");
    if (!node_suits(live->node, &spec->demand))
        return error_set(err, ENOSPC,
                         "Requested node configuration is not available\n"
                         "the job's node lacks the features or the temporary disk asked for");
    if (spec->demand.nodes > 1)
        return error_set(err, ENOSPC,
                         "Requested node configuration is not available\n"
                         "the step asks for %" PRId64 " nodes, but its job has one",
                         spec->demand.nodes);
    if (live->steps.count >= LIVE_STEPS_MAX)
        return error_set(err, ENOSPC,
                         "Step limit reached for this job\nat most %d can run or wait at once",
                         LIVE_STEPS_MAX);
    return 0;
}

int core_add_step(struct core *core, struct caller caller, const struct step_request *request,
                  int64_t now_ms, struct step_key *key, struct error *err)
{
    struct live_job *job = core_find_own_job(core, caller, request->job_id, err);
    AUTO(need) need = {0};
    int64_t ntasks;

    if (!job || check_request(job, caller, &request->spec, err) < 0)
        return -1;
    vec_each (step, &job->steps) {
        if (str_equal(step->spec.srun, request->spec.srun)) { /* a retry */
            *key = step->key;
            return 0;
        }
    }
    if (step_need(&need, job, &request->spec, &ntasks, err) < 0 ||
        check_fits_job(job, &need, err) < 0)
        return -1;

    *key = (struct step_key){job->job.id, job->job.attempt, job->job.steps_made++};
    struct step *step = vec_push(&job->steps);
    *step = (struct step){.key = *key, .spec = step_spec_copy(&request->spec), .ntasks = ntasks};
    step_start_waiting(core, job, now_ms);
    if (step->state == STATE_PENDING)
        core_save_step(core, step);
    core_save_job(core, job);
    return 0;
}

void step_finish(struct core *core, struct live_job *job, struct step *step,
                 const struct step_end *end)
{
    state_move(&step->state, end->state);
    step->end = step_end_copy(end);
    core_save_step(core, step);
    *vec_push(&core->effects) = (struct effect){EFFECT_STEP_ENDED, .step = TAKE(*step)};
    vec_remove(&job->steps, (size_t)(step - job->steps.items));
}

static enum state cause_of_stop(const struct job *job)
{
    if (job->state == STATE_COMPLETING &&
        (job->outcome == STATE_PENDING || job->outcome == STATE_NODE_FAIL))
        return STATE_NODE_FAIL;
    return job->outcome == STATE_TIMEOUT ? STATE_TIMEOUT : STATE_CANCELLED;
}

void step_stop(struct core *core, struct live_job *job, struct step *step, int64_t signal,
               int64_t now_ms)
{
    enum state cause = cause_of_stop(&job->job);

    if (step->state == STATE_PENDING) {
        step_finish(core, job, step, &(struct step_end){STATE_CANCELLED, now_ms});
        return;
    }
    if (step->state == STATE_RUNNING) {
        state_move(&step->state, STATE_COMPLETING);
        core_save_step(core, step);
    }
    step_send(core, job->node, (struct step_signal){step->key, signal, .cause = cause});
}
