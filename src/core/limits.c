/* The limits of associations and QOS. */
#include <errno.h>
#include <inttypes.h>

#include "base/str.h"
#include "core/accounts.h"

enum {
    MINUTE_MS = 60 * 1000,
    SPENDING_CHECK_MS = 30 * 1000,
};

/* The limits on one ledger's jobs, each with whose it is. */
struct bounds {
    VEC_OF(struct overrun);
};

static void bounds_done(struct bounds *bounds)
{
    vec_free(bounds);
}

bool limits_apply(const struct core *core)
{
    return core->book.version &&
           (book_enforces(core, ENFORCE_LIMITS) || book_enforces(core, ENFORCE_AS_DEFINED));
}

/* The first of a kind counts, except that each account above has its own limits for its group. */
static void add_bounds(struct bounds *bounds, const struct limits *limits, struct overrun owner)
{
    vec_each (limit, limits) {
        bool adds_up = owner.association && limit_scope(limit->kind) == SCOPE_GROUP, hidden = false;

        vec_each (known, bounds)
            hidden |= known->limit->kind == limit->kind && (known->qos || !adds_up) &&
                      strcasecmp(known->limit->tres ?: "", limit->tres ?: "") == 0;
        owner.limit = limit;
        if (!hidden)
            *vec_push(bounds) = owner;
    }
}

static struct bounds bounds_of(const struct core *core, const struct live_ledger *ledger)
{
    const struct qos *both[] = {ledger->partition_qos, ledger->qos};
    struct bounds bounds = {0};

    for (size_t i = 0; i < COUNT_OF(both); i++)
        if (both[i])
            add_bounds(&bounds, &both[i]->limits, (struct overrun){.qos = both[i]});
    for (size_t at = ledger->node;; at = core->shares.items[at].parent) {
        const struct association *association = core->shares.items[at].association;

        if (association)
            add_bounds(&bounds, &association->limits, (struct overrun){.association = association});
        if (!at)
            return bounds;
    }
}

static bool counts_with(const struct core *core, const struct overrun *bound,
                        const struct live_ledger *own, const struct live_ledger *other)
{
    if (bound->qos ? other->qos != bound->qos && other->partition_qos != bound->qos
                   : !ledger_is_under(core, other, bound->association))
        return false;
    switch (limit_scope(bound->limit->kind)) {
    case SCOPE_GROUP:
        return true;
    case SCOPE_USER:
        return bound->qos ? other->saved.uid == own->saved.uid : other->node == own->node;
    case SCOPE_ACCOUNT:
        return core->shares.items[other->node].parent == core->shares.items[own->node].parent;
    default:
        return false;
    }
}

/* What its running jobs may yet use, in minutes. */
static double promised(const struct core *core, const struct live_ledger *ledger, const char *tres,
                       int64_t now_ms)
{
    double total = 0;

    vec_each (node, &core->nodes)
        vec_each (job, &(*node)->jobs)
            if ((*job)->ledger == ledger && (*job)->nodes.items[0] == *node)
                total += (double)tallies_get(&(*job)->charged, tres) *
                         (double)MAX(job_deadline_ms(&(*job)->job) - now_ms, 0);
    return total / MINUTE_MS;
}

static double amount_in(const struct core *core, const struct live_ledger *ledger,
                        const struct limit *limit, int64_t now_ms)
{
    switch (limit_measure(limit->kind)) {
    case MEASURE_TRES:
        return (double)tallies_get(&ledger->running, limit->tres);
    case MEASURE_TRES_MINUTES:
        return ledger_used_ms(core, ledger, limit->tres, now_ms) / MINUTE_MS +
               (book_enforces(core, ENFORCE_SAFE) ? promised(core, ledger, limit->tres, now_ms)
                                                  : 0);
    case MEASURE_RUNNING_JOBS:
        return (double)ledger->running_jobs;
    default:
        return (double)ledger->submitted_jobs;
    }
}

static int64_t amount_used(const struct core *core, const struct overrun *bound,
                           const struct live_ledger *own, int64_t now_ms)
{
    double total = 0;

    vec_each (other, &core->ledgers)
        if (counts_with(core, bound, own, *other))
            total += amount_in(core, *other, bound->limit, now_ms);
    return (int64_t)MIN(total, 1e18);
}

/* Without `safe`, a job may start on the last minute of a group's, and is ended when that is spent.
 */
static int64_t amount_asked(const struct core *core, const struct limit *limit,
                            const struct tallies *asked, int64_t time_limit_min)
{
    int64_t minutes = time_limit_min ?: TIME_LIMIT_MAX_MIN;
    int64_t count = limit->tres ? MIN(tallies_get(asked, limit->tres), INT64_MAX / 4) : 0;

    switch (limit_measure(limit->kind)) {
    case MEASURE_TRES:
        return count;
    case MEASURE_TRES_MINUTES:
        if (limit->kind == LIMIT_GRP_TRES_MINS && !book_enforces(core, ENFORCE_SAFE))
            return count > 0;
        return (int64_t)MIN((double)count * (double)minutes, 1e18);
    case MEASURE_RUNNING_JOBS:
        return 1;
    case MEASURE_WALL_MINUTES:
        return minutes;
    default:
        return 0;
    }
}

/* Takes the tallies. */
static struct overrun check(struct core *core, const struct job *job,
                            const struct live_partition *partition, struct tallies tallies,
                            int64_t now_ms)
{
    const struct live_ledger *ledger = ledger_of(core, job->uid, &job->spec, partition);
    AUTO(tallies) asked = ledger_bill(core, partition, tallies);
    AUTO(bounds) bounds = bounds_of(core, ledger);

    vec_each (bound, &bounds) {
        bound->asked = amount_asked(core, bound->limit, &asked, job->spec.time_limit_min);
        bound->used = bound->asked ? amount_used(core, bound, ledger, now_ms) : 0;
        if (bound->asked + bound->used > bound->limit->value)
            return *bound;
    }
    return (struct overrun){0};
}

struct overrun limits_check_job(struct core *core, const struct live_job *job,
                                const struct live_partition *partition, int64_t now_ms)
{
    if (!limits_apply(core))
        return (struct overrun){0};
    return check(core, &job->job, partition, tallies_of_demand(&job->job.spec.demand), now_ms);
}

struct overrun limits_check_grants(struct core *core, const struct job *job,
                                   const struct live_partition *partition,
                                   const struct grants *grants, int64_t now_ms)
{
    return check(core, job, partition, tallies_of_grants(grants), now_ms);
}

const char *limit_gpu_type(const struct limit *limit)
{
    return limit_measure(limit->kind) == MEASURE_TRES ? str_after(limit->tres, "gres/gpu:") : NULL;
}

struct tallies limits_gpus_barred(const struct core *core, const struct live_ledger *ledger,
                                  int64_t now_ms)
{
    AUTO(bounds) bounds = bounds_of(core, ledger);
    struct tallies barred = {0};

    vec_each (bound, &bounds) {
        const char *type = limit_gpu_type(bound->limit);
        int64_t left =
            type ? MAX(bound->limit->value - amount_used(core, bound, ledger, now_ms), 0) : 0;
        int64_t known = type ? tallies_get(&barred, type) : 0;

        if (type && (!known || left < known))
            tallies_add(&barred, type, left + 1 - known);
    }
    return barred;
}

int64_t limits_max_wall_min(struct core *core, int64_t uid, const struct job_spec *spec)
{
    if (!limits_apply(core))
        return 0;

    AUTO(bounds) bounds = bounds_of(core, ledger_of(core, uid, spec, partition_first(core, spec)));
    vec_each (bound, &bounds)
        if (bound->limit->kind == LIMIT_MAX_WALL)
            return bound->limit->value;
    return 0;
}

int limits_admit(struct core *core, int64_t uid, const struct job_spec *spec, int64_t count,
                 const struct live_job *former, struct error *err)
{
    if (!limits_apply(core))
        return 0;

    const struct live_partition *partition = partition_first(core, spec);
    const struct live_ledger *ledger = ledger_of(core, uid, spec, partition);
    AUTO(tallies) asked = ledger_bill(core, partition, tallies_of_demand(&spec->demand));
    AUTO(bounds) bounds = bounds_of(core, ledger);
    bool denies = (ledger->qos && ledger->qos->deny_on_limit) ||
                  (ledger->partition_qos && ledger->partition_qos->deny_on_limit);
    vec_each (bound, &bounds) {
        if (limit_measure(bound->limit->kind) == MEASURE_SUBMITTED_JOBS) {
            if (former && former->ledger && counts_with(core, bound, ledger, former->ledger))
                continue;
            bound->asked = count;
            bound->used = amount_used(core, bound, ledger, 0);
        } else if (denies) {
            bound->asked = amount_asked(core, bound->limit, &asked, spec->time_limit_min);
        }
        if (bound->asked + bound->used <= bound->limit->value)
            continue;

        AUTO_FREE char *why = overrun_describe(bound);
        return error_set(err, EDQUOT,
                         "Job violates accounting/QOS policy (job submit limit, user's size and/or "
                         "time limits)\n%s: %s",
                         overrun_code(bound), why);
    }
    return 0;
}

static bool is_spent(const struct core *core, const struct live_job *job, int64_t now_ms)
{
    AUTO(bounds) bounds = bounds_of(core, job->ledger);

    vec_each (bound, &bounds)
        if (bound->limit->kind == LIMIT_GRP_TRES_MINS &&
            tallies_get(&job->charged, bound->limit->tres) &&
            amount_used(core, bound, job->ledger, now_ms) >= bound->limit->value)
            return true;
    return false;
}

static bool has_minutes(const struct limits *limits)
{
    vec_each (limit, limits)
        if (limit->kind == LIMIT_GRP_TRES_MINS)
            return true;
    return false;
}

/* Minutes are spent, and come back as use decays, with no event to say so. */
int64_t limits_tick(struct core *core, int64_t now_ms)
{
    bool any = false;

    if (!limits_apply(core) || now_ms < core->limits_due_ms)
        return limits_apply(core) && core->has_minutes ? core->limits_due_ms : 0;
    vec_each (association, &core->book.associations)
        any |= has_minutes(&association->limits);
    vec_each (qos, &core->book.qos)
        any |= has_minutes(&qos->limits);
    core->has_minutes = any;
    core->limits_due_ms = now_ms + SPENDING_CHECK_MS;
    if (!any)
        return 0;

    AUTO(live_jobs) started = core_started_jobs(core);
    vec_each (job, &started) {
        if (book_enforces(core, ENFORCE_SAFE) || !job_is_unsettled(&(*job)->job) ||
            !is_spent(core, *job, now_ms))
            continue;
        str_set(&(*job)->job.failure, "its account or QOS has used up its GrpTRESMins");
        job_end(core, *job, STATE_TIMEOUT, now_ms);
    }
    core->walk_is_stale |= core->queued > 0;
    return core->limits_due_ms;
}
