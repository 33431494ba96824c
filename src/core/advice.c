/* Smaller requests that would start sooner, found by trying them in the job's place in the queue.
 */
#include <inttypes.h>

#include "base/str.h"
#include "core/accounts.h"
#include "core/scheduler.h"
#include "sched/explain.h"

enum {
    SIZES_TRIED = 12
};

struct trial {
    struct core *core;
    const struct live_job *job;
    int64_t now_ms;
};

/* INT64_MAX if that cannot be said. */
static int64_t start_with(const struct trial *trial, const struct demand *demand, int64_t limit_min)
{
    struct live_job other = {trial->job->job};
    AUTO(shape) shape = {0};

    if (shape_init(&shape, demand, NULL) < 0)
        return INT64_MAX;
    other.job.spec.demand = *demand;
    other.job.spec.time_limit_min = limit_min;
    other.job.spec.time_min = 0;
    other.shape = shape;
    other.partitions = trial->job->partitions;
    vec_each (partition, &other.partitions) {
        struct bid bid = bid_of(trial->core, &other, *partition, trial->now_ms);

        if (placement_overrun(trial->core, &other, &bid).limit)
            return INT64_MAX;
    }

    AUTO(forecast) forecast = plan_forecast(trial->core, &other, trial->now_ms);
    return forecast.start_ms ?: INT64_MAX;
}

/* The longest time limit with which it would start now, or 0. */
static int64_t longest_now_min(const struct trial *trial, const struct demand *demand)
{
    int64_t known = 0, most = trial->job->job.spec.time_limit_min ?: 30 * 24 * 60;

    while (known < most) {
        int64_t middle = known ? (known + most + 1) / 2 : 1;

        if (start_with(trial, demand, middle) <= trial->now_ms)
            known = middle;
        else
            most = middle - 1;
    }
    return known;
}

/* Each makes the demand ask for `size` of something, and gives the option that does. */
typedef char *resize_fn(struct demand *demand, const struct shape *shape, int64_t size);

static char *resize_nodes(struct demand *demand, const struct shape *shape, int64_t size)
{
    (void)shape;
    demand->nodes = size;
    demand->max_nodes = 0;
    return str_format("--nodes=%" PRId64, size);
}

static char *resize_gpus(struct demand *demand, const struct shape *shape, int64_t size)
{
    const char *type = shape->gpus.items->type;

    free(TAKE(demand->gpus_per_node));
    if (!shape->gres.count)
        free(TAKE(demand->gres));
    str_move(&demand->gpus, str_format("%s%s%" PRId64, type ?: "", type ? ":" : "", size));
    return str_format("--gpus=%s", demand->gpus);
}

static char *resize_cpus(struct demand *demand, const struct shape *shape, int64_t size)
{
    (void)shape;
    demand->cpus_per_task = size;
    return str_format("--cpus-per-task=%" PRId64, size);
}

static char *resize_memory(struct demand *demand, const struct shape *shape, int64_t size)
{
    (void)shape;
    demand->mem_mib = size * 1024;
    return str_format("--mem=%" PRId64 "G", size);
}

/* Gives the largest size that would start now, or failing that the one that would start first. */
static void try_sizes(const struct trial *trial, resize_fn *resize, int64_t size, int64_t start_ms,
                      struct strv *advice)
{
    const struct job_spec *spec = &trial->job->job.spec;
    AUTO_FREE char *best = NULL;

    for (int tried = 0; tried < SIZES_TRIED && size > 1 && start_ms > trial->now_ms; tried++) {
        AUTO(demand) demand = demand_copy(&spec->demand);
        AUTO_FREE char *option =
            resize(&demand, &trial->job->shape, size = size > 8 ? size / 2 : size - 1);
        int64_t sooner_ms = start_with(trial, &demand, spec->time_limit_min);

        if (sooner_ms < start_ms) {
            start_ms = sooner_ms;
            str_move(&best, TAKE(option));
        }
    }

    AUTO_FREE char *wait = best ? explain_duration(start_ms - trial->now_ms) : NULL;
    if (best && start_ms <= trial->now_ms)
        strv_addf(advice, "With %s it would start now.", best);
    else if (best)
        strv_addf(advice, "With %s it would start in %s.", best, wait);
}

void advise(struct core *core, const struct live_job *job, int64_t start_ms, int64_t now_ms,
            struct strv *advice)
{
    const struct demand *demand = &job->job.spec.demand;
    struct totals totals = shape_totals(demand);
    struct trial trial = {core, job, now_ms};
    int64_t minutes = longest_now_min(&trial, demand);

    start_ms = start_ms ?: INT64_MAX;
    if (minutes && minutes != job->job.spec.time_limit_min)
        strv_addf(advice, "With --time=%" PRId64 " it would start now.", minutes);
    if (demand->nodes > 1)
        try_sizes(&trial, resize_nodes, demand->nodes, start_ms, advice);
    else if (job->shape.gpus.count == 1 && job->shape.basis != GPUS_PER_TASK)
        try_sizes(&trial, resize_gpus, totals.gpus, start_ms, advice);
    try_sizes(&trial, resize_cpus, demand->cpus_per_task, start_ms, advice);
    try_sizes(&trial, resize_memory, demand->mem_mib / 1024, start_ms, advice);
}
