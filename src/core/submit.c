/* New jobs. One that could never run is refused here, with the reason. */
#include <errno.h>
#include <inttypes.h>
#include <string.h>

#include "base/str.h"
#include "core/state.h"

#define UNAVAILABLE "Requested node configuration is not available\n"

/* The longest that a name, path or other text in a spec may be. Every user's squeue is sent them.
 */
enum {
    TEXT_MAX_BYTES = 8192
};

static int check_texts(const struct schema *schema, const void *record, struct error *err)
{
    schema_each (field, schema) {
        void *value = field_in(field, record);

        if (field->type == FIELD_RECORD && check_texts(field->schema, value, err) < 0)
            return -1;
        if (field->type == FIELD_STRING && strlen(*(char **)value ?: "") > TEXT_MAX_BYTES)
            return error_set(err, E2BIG,
                             "Pathname of a file, directory or other parameter too long\n"
                             "the job's %s is over the limit of %d bytes",
                             field->name, TEXT_MAX_BYTES);
    }
    return 0;
}

static int check_spec(const struct core *core, const struct submission *submission,
                      struct error *err)
{
    const struct job_spec *spec = &submission->spec;
    const char *script = submission->payload.script;

    if (check_texts(&job_spec_schema, spec, err) < 0)
        return -1;
    if (!spec->name || !spec->work_dir || *spec->work_dir != '/' || !script == !spec->srun)
        return error_set(err, EINVAL, "a job needs a name, a directory, and a script or an srun");
    if (script && strlen(script) > SCRIPT_MAX_BYTES)
        return error_set(err, E2BIG, "the script is larger than %d MiB", SCRIPT_MAX_BYTES >> 20);
    if (spec->time_limit_min < 0 || spec->time_limit_min > TIME_LIMIT_MAX_MIN)
        return error_set(err, EINVAL,
                         "Requested time limit is invalid (missing or exceeds some limit)");
    if (spec->partition && !str_equal(spec->partition, core->config->partitions.items[0].name))
        return error_set(err, EINVAL,
                         "Invalid partition name specified\n"
                         "there is no partition '%s'; the only one is %s",
                         spec->partition, core->config->partitions.items[0].name);
    if (spec->demand.nodes > 1)
        return error_set(err, ENOSPC,
                         UNAVAILABLE "the job asks for %" PRId64 " nodes, but the cluster has one",
                         spec->demand.nodes);
    return 0;
}

static struct shortfall lacks_for_ever(const struct live_node *node, const struct need *need)
{
    struct site site = node_site(node);
    struct need known = *need;

    if (node->node.surveying)
        known.gpus.count = 0;
    return place_check(&site, &node->whole, &known);
}

/* Until a node has described itself, nothing is known to be impossible. */
static int check_possible(const struct core *core, const struct need *need, struct error *err)
{
    const struct live_node *nearest = NULL;
    struct shortfall shortfall = {0};

    vec_each (node, &core->nodes) {
        struct shortfall lack = lacks_for_ever(*node, need);

        if (!lack.resource)
            return 0;
        if (!nearest || lack.available > shortfall.available) {
            nearest = *node;
            shortfall = lack;
        }
    }
    if (!nearest)
        return 0;

    struct site site = node_site(nearest);
    AUTO_FREE char *why = place_explain(&shortfall, &site, nearest->node.name);
    bool no_gpus = shortfall.resource == RESOURCE_GPUS && !site.gpus->count;
    return error_set(err, ENOSPC, UNAVAILABLE "the job %s%s", why,
                     no_gpus ? "; `berth gpus` says why" : "");
}

/* Retries are rare, and their jobs recent. */
static const struct job *find_first_try(const struct core *core, struct caller caller,
                                        const char *token)
{
    for (size_t i = core->jobs.count; token && i > 0; i--) {
        const struct job *job = &core->jobs.items[i - 1]->job;

        if (job->uid == caller.uid && str_equal(job->spec.token, token))
            return job;
    }
    return NULL;
}

static int64_t add_job(struct core *core, struct caller caller, struct submission *submission,
                       struct need need, int64_t now_ms)
{
    struct live_job *job = mem_zeroed(sizeof *job);

    job->need = need;
    job->job = (struct job){
        .id = ++core->last_job_id,
        .uid = caller.uid,
        .gid = caller.gid,
        .spec = TAKE(submission->spec),
        .reason = submission->hold ? REASON_HELD_BY_USER : REASON_NONE,
        .submit_ms = now_ms,
        .eligible_ms = submission->hold ? 0 : now_ms,
    };
    str_set(&job->job.spec.partition, core->config->partitions.items[0].name);
    *vec_push(&core->jobs) = job;
    if (!submission->hold)
        queue_add(core, job);
    core_save_job(core, job);
    *vec_push(&core->changes.new_jobs) = (struct new_job){job->job.id, TAKE(submission->payload)};
    return job->job.id;
}

int core_submit(struct core *core, struct caller caller, struct submission *submission,
                int64_t now_ms, int64_t *job_id, struct error *err)
{
    const struct job *first_try =
        submission->retry ? find_first_try(core, caller, submission->spec.token) : NULL;
    AUTO(need) need = {0};

    if (first_try) {
        *job_id = first_try->id;
        return 0;
    }
    if (core->owner_uid != 0 && caller.uid != core->owner_uid)
        return error_set(err, EPERM,
                         "Access/permission denied\n"
                         "this cluster was started without root, so it can run only the jobs of "
                         "its owner, uid %" PRId64,
                         core->owner_uid);
    if (check_spec(core, submission, err) < 0 ||
        need_init(&need, &submission->spec.demand, err) < 0 || check_possible(core, &need, err) < 0)
        return -1;
    *job_id = add_job(core, caller, submission, TAKE(need), now_ms);
    return 0;
}
