/*
 * Placing a job within its limits. They go by what is granted, so a job that names no type of GPU,
 * or a range of nodes, is steered to a grant that keeps them.
 */
#include "core/scheduler.h"

void placement_done(struct placement *placement)
{
    offers_done(&placement->offers);
    grants_done(&placement->grants);
    tallies_done(&placement->barred);
}

/* What is left of a type is allowed on each node, and then less, until the sum is within it. */
static bool bar_more(struct core *core, const struct job *job, struct placement *placement)
{
    const char *type = limit_gpu_type(placement->overrun.limit);
    struct bid *bid = &placement->bid;

    if (!type)
        return false;
    if (bid->gpus_barred) {
        tallies_add(&placement->barred, type, -1);
    } else {
        placement->barred = limits_gpus_barred(
            core, ledger_of(core, job->uid, &job->spec, bid->partition), placement->now_ms);
        bid->gpus_barred = &placement->barred;
    }
    return tallies_get(&placement->barred, type) > 0;
}

static bool use_fewer_nodes(struct placement *placement)
{
    struct shape *shape = &placement->bid.shape;

    shape->max_nodes = (int64_t)placement->grants.count - 1;
    return shape->max_nodes >= MAX(shape->min_nodes, MIN(shape->listed, shape->max_nodes + 1));
}

bool placement_find(struct core *core, const struct job *job, const struct bid *bid,
                    enum outlook outlook, int64_t now_ms, struct placement *placement)
{
    placement_done(placement);
    *placement = (struct placement){*bid, now_ms};
    while (bid_choose(&placement->bid, outlook, &placement->offers)) {
        grants_done(&placement->grants);
        if (!limits_apply(core))
            return true;
        placement->grants = bid_grants(&placement->bid, &placement->offers);
        placement->overrun =
            limits_check_grants(core, job, bid->partition, &placement->grants, now_ms);
        if (!placement->overrun.limit)
            return true;
        if (!bar_more(core, job, placement) && !use_fewer_nodes(placement))
            break;
    }
    return false;
}

struct grants placement_grants(struct placement *placement)
{
    return placement->grants.count ? TAKE(placement->grants)
                                   : bid_grants(&placement->bid, &placement->offers);
}

struct overrun placement_overrun(struct core *core, const struct live_job *job,
                                 const struct bid *bid)
{
    struct overrun overrun = limits_check_job(core, job, bid->partition, bid->from_ms);
    AUTO(placement) placement = {0};

    if (overrun.limit || !limits_apply(core) ||
        placement_find(core, &job->job, bid, OUTLOOK_USABLE, bid->from_ms, &placement))
        return overrun;
    return placement.overrun;
}
