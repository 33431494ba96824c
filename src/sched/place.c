#include "sched/place.h"

#include "base/str.h"
#include "sched/linkage.h"
#include "sched/packing.h"

static int64_t round_up(int64_t amount, int64_t step)
{
    return step > 1 ? (amount + step - 1) / step * step : amount;
}

/* Those that the need is counted by: of a core with threads to spare, only the ones that it uses.
 */
static int64_t working_cpus(const struct site *site, const struct need *need, int64_t cpus)
{
    int64_t per_core = MAX(site->inventory->cpus_per_core, 1);

    return cpus / per_core * MIN(need->threads_per_core ?: per_core, per_core) + cpus % per_core;
}

int64_t place_cpus(const struct site *site, const struct need *need)
{
    int64_t cpus = MIN(need->cpus, INT64_C(1) << 44), per_core = site->inventory->cpus_per_core;
    int64_t per_task = need->tasks_per_core ? per_core / need->tasks_per_core : site->cpus_per_task;

    if (need->threads_per_core && need->threads_per_core < per_core)
        cpus = round_up(cpus, need->threads_per_core) / need->threads_per_core * per_core;
    if (per_task > 1 && cpus)
        cpus = need->tasks * round_up((cpus + need->tasks - 1) / need->tasks, per_task);
    return round_up(cpus, site->cpus_per_unit);
}

int64_t place_mem_mib(const struct site *site, const struct need *need)
{
    int64_t total, cpus = working_cpus(site, need, place_cpus(site, need));

    if (__builtin_mul_overflow(need->mem_per_cpu_mib, cpus, &total))
        return INT64_MAX;
    return total ?: need->mem_mib == MEM_ALL ? site->mem_mib : need->mem_mib;
}

static bool has_unit(const struct bitmap *cpus, int first, int64_t size)
{
    for (int cpu = first; cpu < first + size; cpu++)
        if (!bitmap_has(cpus, cpu))
            return false;
    return first % size == 0;
}

static int64_t count_cpus(const struct site *site, const struct bitmap *cpus)
{
    int64_t count = 0;

    if (site->cpus_per_unit <= 1)
        return bitmap_count(cpus);
    for (int cpu = 0; cpu < site->inventory->cpus; cpu += (int)site->cpus_per_unit)
        count += has_unit(cpus, cpu, site->cpus_per_unit) ? site->cpus_per_unit : 0;
    return count;
}

/*
 * Takes whole units that start `among` these, until it has `count` CPUs. Returns how many it took.
 */
static int64_t take_units(const struct site *site, struct pool *pool, const struct bitmap *among,
                          int64_t count, struct pool *taken)
{
    int64_t size = MAX(site->cpus_per_unit, 1), got = 0;

    bitmap_each (first, among) {
        if (got >= count)
            break;
        if (!has_unit(&pool->cpus, first, size))
            continue;
        for (int cpu = first; cpu < first + size; cpu++, got++) {
            bitmap_clear(&pool->cpus, cpu);
            bitmap_set(&taken->cpus, cpu);
        }
    }
    return got;
}

/* Of the pool's CPUs, those that are near any of these GPUs. One that does not say is near all. */
static struct bitmap cpus_near(const struct site *site, const struct pool *pool,
                               const struct bitmap *gpus)
{
    struct bitmap near = {0};

    bitmap_each (index, gpus) {
        const struct bitmap *own = &site->inventory->gpus.items[index].cpus;

        bitmap_each (cpu, own->count ? own : &pool->cpus)
            if (bitmap_has(&pool->cpus, cpu))
                bitmap_set(&near, cpu);
    }
    return near;
}

/* Each GPU gets its share of CPUs near it, as far as there are any. The rest come from anywhere. */
static void take_cpus(const struct site *site, struct pool *pool, const struct bitmap *gpus,
                      int64_t count, struct pool *taken)
{
    int gpus_left = bitmap_count(gpus);

    bitmap_each (index, gpus) {
        int64_t share = (count + gpus_left - 1) / gpus_left;

        count -= take_units(site, pool, &site->inventory->gpus.items[index].cpus, share, taken);
        gpus_left--;
    }
    bitmap_each (index, gpus)
        count -= take_units(site, pool, &site->inventory->gpus.items[index].cpus, count, taken);
    take_units(site, pool, &pool->cpus, count, taken);
}

static int64_t count_cpus_near(const struct site *site, const struct pool *pool,
                               const struct bitmap *gpus)
{
    AUTO(bitmap) near = cpus_near(site, pool, gpus);

    return count_cpus(site, &near);
}

/* The GPUs that have so many of the pool's CPUs near them. */
static struct bitmap gpus_with_cpus(const struct site *site, const struct pool *pool, int64_t cpus)
{
    struct bitmap gpus = {0};

    for (int index = 0; index < (int)site->inventory->gpus.count; index++) {
        AUTO(bitmap) one = {0};

        bitmap_set(&one, index);
        if (pool_parts(pool, index) && count_cpus_near(site, pool, &one) >= cpus)
            bitmap_set(&gpus, index);
    }
    return gpus;
}

static int64_t count_gpus(const struct need *need)
{
    return gpu_asks_total(need->gpus) * need->gpu_factor;
}

static bool wants_share(const struct need *need)
{
    return need->share.kind && need->gpu_factor && !need->gpus->count;
}

/* Beside whole GPUs, gpumem is the least that each must have. */
static bool accepts(const struct site *site, const struct need *need, const struct gpu_ask *ask,
                    int index)
{
    return gpu_ask_accepts(ask, &site->inventory->gpus.items[index]) &&
           (!need->share.kind || packing_can_hold(site->inventory, index, &need->share));
}

/* -1 if that is not known, or it is near several. */
static int64_t socket_of(const struct inventory *inventory, int gpu)
{
    const struct bitmap *near = &inventory->gpus.items[gpu].cpus;
    int64_t size = MAX(inventory->cpus / MAX(inventory->sockets, 1), 1);
    int first = bitmap_next(near, 0);

    return first < 0 || bitmap_next(near, (int)((first / size + 1) * size)) >= 0 ? -1
                                                                                 : first / size;
}

static bool is_well_placed(const struct site *site, const struct pool *pool,
                           const struct need *need, int index, const struct bitmap *chosen)
{
    const struct bitmap *near = &site->inventory->gpus.items[index].cpus;
    int64_t socket = need->gpus_per_socket ? socket_of(site->inventory, index) : -1, others = 0;
    bool has_cpu = !need->near_gpus || !near->count;

    for (int cpu = -1; !has_cpu && (cpu = bitmap_next(near, cpu + 1)) >= 0;)
        has_cpu = bitmap_has(&pool->cpus, cpu);
    if (socket < 0)
        return has_cpu;
    bitmap_each (other, chosen)
        others += socket_of(site->inventory, other) == socket;
    return has_cpu && others < need->gpus_per_socket;
}

/* Adds to `chosen` up to `count` of the lowest that suit the ask, and returns how many. */
static int64_t choose_for(const struct site *site, const struct pool *pool, const struct need *need,
                          const struct gpu_ask *ask, int64_t count, bool with_outsiders,
                          struct bitmap *chosen)
{
    int64_t found = 0;

    for (int index = -1; found < count && (index = bitmap_next(&pool->gpus, index + 1)) >= 0;) {
        const struct gpu *gpu = &site->inventory->gpus.items[index];

        if (!bitmap_has(chosen, index) && (with_outsiders || !gpu->outsiders.count) &&
            accepts(site, need, ask, index) && is_well_placed(site, pool, need, index, chosen)) {
            bitmap_set(chosen, index);
            found++;
        }
    }
    return found;
}

/* Typed asks go first, and each gets clean GPUs while there are any. Says which ask went short. */
static struct shortfall choose_gpus(const struct site *site, const struct pool *pool,
                                    const struct need *need, struct bitmap *chosen)
{
    struct shortfall shortfall = {RESOURCE_NONE};

    vec_each (ask, need->gpus) {
        int64_t count = ask->count * need->gpu_factor;
        int64_t found = choose_for(site, pool, need, ask, count, false, chosen);

        found += choose_for(site, pool, need, ask, count - found, true, chosen);
        if (found == count || shortfall.resource)
            continue;
        shortfall = ask->type
                        ? (struct shortfall){RESOURCE_GPUS, count, found, ask->type}
                        : (struct shortfall){RESOURCE_GPUS, count_gpus(need), bitmap_count(chosen)};
        shortfall.gpu_mem_mib = need->share.count >> 20;
    }
    return shortfall;
}

struct trial {
    const struct site *site;
    const struct pool *pool;
    const struct need *need;
};

static bool has_cpus_for(const struct trial *trial, const struct bitmap *gpus)
{
    return !trial->need->near_gpus || !gpus->count ||
           count_cpus_near(trial->site, trial->pool, gpus) >= place_cpus(trial->site, trial->need);
}

static bool will_do(const struct bitmap *gpus, const void *context)
{
    const struct trial *trial = context;
    struct pool only_these = {trial->pool->cpus, *gpus};
    AUTO(bitmap) chosen = {0};

    return !choose_gpus(trial->site, &only_these, trial->need, &chosen).resource &&
           has_cpus_for(trial, gpus);
}

/* Puts the best set that will do in the place of `chosen`, which has the right size. */
static void improve_gpus(const struct trial *trial, struct bitmap *chosen)
{
    const struct site *site = trial->site;
    int64_t count = bitmap_count(chosen), cpus = place_cpus(site, trial->need);
    AUTO(bitmap) candidates = {0};

    bitmap_each (index, &trial->pool->gpus)
        vec_each (ask, trial->need->gpus)
            if (accepts(site, trial->need, ask, index))
                bitmap_set(&candidates, index);
    if (!count || count == bitmap_count(&candidates))
        return;

    AUTO(bitmap) handy = gpus_with_cpus(site, trial->pool, (cpus + count - 1) / count);
    linkage_improve(&(struct linkage){&site->inventory->gpus, &trial->pool->gpus, &candidates,
                                      &handy, will_do, trial},
                    chosen);
}

/* So that shares do not keep a job that waits for whole GPUs from ever having them. */
static void take_remnants(const struct trial *trial, struct pool *taken)
{
    const struct pool *pool = trial->pool;

    for (int64_t n = count_gpus(trial->need) - bitmap_count(&taken->gpus); n > 0; n--) {
        int most = -1;

        for (int index = 0; index < (int)pool->parts.count; index++)
            vec_each (ask, trial->need->gpus)
                if (pool->parts.items[index] > (most < 0 ? 0 : pool->parts.items[most]) &&
                    !pool_parts(taken, index) && accepts(trial->site, trial->need, ask, index))
                    most = index;
        if (most < 0)
            return;
        pool_add_parts(taken, most, pool->parts.items[most]);
    }
}

/* Adds the share's GPU to `chosen`, or if there is no room the one that comes nearest. */
static struct shortfall choose_shared(const struct trial *trial, struct bitmap *chosen)
{
    const struct site *site = trial->site;
    const struct share_ask *ask = &trial->need->share;
    AUTO(bitmap) handy = gpus_with_cpus(site, trial->pool, place_cpus(site, trial->need));
    struct packing packing = {site->inventory, trial->pool, ask, &handy, trial->need->near_gpus};
    int64_t room = 0;
    int index = packing_choose(&packing, &room);

    if (index >= 0)
        bitmap_set(chosen, index);
    if (room >= ask->count)
        return (struct shortfall){RESOURCE_NONE};
    return (struct shortfall){RESOURCE_GPUS, ask->count, room, ask->type, share_names[ask->kind]};
}

/* The same for other resources, into `chosen`'s amounts. */
static struct shortfall choose_gres(const struct site *site, const struct pool *pool,
                                    const struct gres_specs *asks, struct pool *chosen)
{
    const struct gres_items *items = &site->inventory->gres;
    struct shortfall shortfall = {RESOURCE_NONE};

    vec_each (ask, asks) {
        int64_t found = 0;

        for (size_t i = 0; i < items->count; i++) {
            const struct gres_item *item = &items->items[i];
            int64_t amount = MIN(pool_gres(pool, i) - pool_gres(chosen, i), ask->count - found);

            if (strcasecmp(ask->name, item->name) == 0 &&
                (!ask->type || strcasecmp(ask->type, item->type ?: "") == 0)) {
                pool_add_gres(chosen, i, amount);
                found += amount;
            }
        }
        if (found < ask->count && !shortfall.resource)
            shortfall = (struct shortfall){RESOURCE_GRES, ask->count, found, ask->type, ask->name};
    }
    return shortfall;
}

/* What MaxGres= allows of it. */
static int64_t limit_of(const struct site *site, const char *name)
{
    if (site->max_gres)
        vec_each (limit, site->max_gres)
            if (str_equal(limit->name, name))
                return limit->count;
    return INT64_MAX;
}

/* A share whose kind has no limit of its own counts as a GPU. */
static struct shortfall check_limits(const struct site *site, const struct need *need)
{
    const char *share = share_names[need->share.kind];
    bool as_gpu = wants_share(need) && limit_of(site, share) == INT64_MAX;

    vec_each (limit, site->max_gres) {
        int64_t asked = str_equal(limit->name, "gpu") ? count_gpus(need) + as_gpu
                        : wants_share(need) && str_equal(limit->name, share) ? need->share.count
                                                                             : 0;

        vec_each (ask, need->gres)
            asked += str_equal(ask->name, limit->name) ? MIN(ask->count, INT64_MAX - asked) : 0;
        if (asked > limit->count)
            return (struct shortfall){RESOURCE_GRES, asked, limit->count, .gres = limit->name,
                                      .by_limit = true};
    }
    return (struct shortfall){RESOURCE_NONE};
}

/* Any set that will do is enough here, so the best is looked for only if the first lacks CPUs. */
static struct shortfall check_gpus(const struct trial *trial, struct bitmap *chosen)
{
    if (wants_share(trial->need))
        return choose_shared(trial, chosen);

    struct shortfall shortfall = choose_gpus(trial->site, trial->pool, trial->need, chosen);
    if (!shortfall.resource && !has_cpus_for(trial, chosen))
        improve_gpus(trial, chosen);
    return shortfall;
}

struct shortfall place_check(const struct site *site, const struct pool *pool,
                             const struct need *need)
{
    AUTO(pool) chosen = {0};
    struct shortfall shortfall = {RESOURCE_NONE};

    if (site->max_gres)
        shortfall = check_limits(site, need);
    if (!shortfall.resource)
        shortfall = check_gpus(&(struct trial){site, pool, need}, &chosen.gpus);
    if (!shortfall.resource)
        shortfall = choose_gres(site, pool, need->gres, &chosen);
    if (shortfall.resource)
        return shortfall;

    int64_t cpus = need->near_gpus && chosen.gpus.count ? count_cpus_near(site, pool, &chosen.gpus)
                                                        : count_cpus(site, &pool->cpus);
    if (place_cpus(site, need) > cpus)
        return (struct shortfall){RESOURCE_CPUS, place_cpus(site, need), cpus};
    if (place_mem_mib(site, need) > pool->mem_mib)
        return (struct shortfall){RESOURCE_MEMORY, place_mem_mib(site, need), pool->mem_mib};
    return shortfall;
}

/* Gives the GPUs that CPUs should be near. */
static struct bitmap take_share(const struct trial *trial, struct pool *taken)
{
    struct bitmap chosen = {0};

    choose_shared(trial, &chosen);
    bitmap_each (index, &chosen) {
        taken->share = packing_share(trial->site->inventory, index, &trial->need->share);
        pool_add_parts(taken, index, MIN(taken->share.parts, pool_parts(trial->pool, index)));
    }
    return chosen;
}

/* Likewise. A job that has the node to itself gets every GPU that MaxGres= allows, and no share. */
static struct bitmap take_gpus(const struct trial *trial, struct pool *taken)
{
    const struct site *site = trial->site;
    int64_t most = site->every_gpu ? limit_of(site, "gpu") : 0;
    struct bitmap chosen = {0};

    if (wants_share(trial->need) && !most)
        return take_share(trial, taken);
    if (wants_share(trial->need))
        choose_shared(trial, &chosen);
    else if (!choose_gpus(site, trial->pool, trial->need, &chosen).resource)
        improve_gpus(trial, &chosen);
    bitmap_each (index, &trial->pool->gpus)
        if (most && bitmap_count(&chosen) < most)
            bitmap_set(&chosen, index);
    bitmap_add_all(&taken->gpus, &chosen);
    take_remnants(trial, taken);
    return chosen;
}

struct pool place_take(const struct site *site, struct pool *pool, const struct need *need)
{
    struct pool taken = {.mem_mib = MIN(place_mem_mib(site, need), pool->mem_mib)};
    AUTO(bitmap) gpus = take_gpus(&(struct trial){site, pool, need}, &taken);

    pool_remove(pool, &taken);
    take_cpus(site, pool, &gpus, place_cpus(site, need), &taken);
    choose_gres(site, pool, need->gres, &taken);
    for (size_t i = 0; i < taken.gres.count; i++)
        if (!site->inventory->gres.items[i].no_consume)
            pool_add_gres(pool, i, -taken.gres.items[i]);
    return taken;
}
