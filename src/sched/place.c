#include "sched/place.h"

static int64_t round_up(int64_t amount, int64_t step)
{
    return step > 1 ? (amount + step - 1) / step * step : amount;
}

int64_t place_cpus(const struct site *site, const struct need *need)
{
    int64_t cpus = need->cpus;

    if (site->cpus_per_task > 1 && cpus)
        cpus = need->tasks * round_up((cpus + need->tasks - 1) / need->tasks, site->cpus_per_task);
    return round_up(cpus, site->cpus_per_unit);
}

int64_t place_mem_mib(const struct site *site, const struct need *need)
{
    int64_t total;

    if (__builtin_mul_overflow(need->mem_per_cpu_mib, place_cpus(site, need), &total))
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

static int64_t count_cpus(const struct site *site, const struct pool *pool)
{
    int64_t count = 0;

    if (site->cpus_per_unit <= 1)
        return bitmap_count(&pool->cpus);
    for (int cpu = 0; cpu < site->inventory->cpus; cpu += (int)site->cpus_per_unit)
        count += has_unit(&pool->cpus, cpu, site->cpus_per_unit) ? site->cpus_per_unit : 0;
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

/* Each GPU gets its share of CPUs near it, as far as there are any. The rest come from anywhere. */
static void take_cpus(const struct site *site, struct pool *pool, int64_t count, struct pool *taken)
{
    int gpus_left = bitmap_count(&taken->gpus);

    bitmap_each (index, &taken->gpus) {
        int64_t share = (count + gpus_left - 1) / gpus_left;

        count -= take_units(site, pool, &site->inventory->gpus.items[index].cpus, share, taken);
        gpus_left--;
    }
    take_units(site, pool, &pool->cpus, count, taken);
}

/* Adds to `chosen` up to `count` of the lowest that suit the ask, and returns how many. */
static int64_t choose_for(const struct site *site, const struct pool *pool,
                          const struct gpu_ask *ask, int64_t count, bool with_outsiders,
                          struct bitmap *chosen)
{
    int64_t found = 0;

    for (int index = -1; found < count && (index = bitmap_next(&pool->gpus, index + 1)) >= 0;) {
        const struct gpu *gpu = &site->inventory->gpus.items[index];

        if (!bitmap_has(chosen, index) && (with_outsiders || !gpu->outsiders.count) &&
            gpu_ask_accepts(ask, gpu)) {
            bitmap_set(chosen, index);
            found++;
        }
    }
    return found;
}

/* Typed asks go first, and each gets clean GPUs while there are any. Says which ask went short. */
static struct shortfall choose_gpus(const struct site *site, const struct pool *pool,
                                    const struct gpu_asks *asks, struct bitmap *chosen)
{
    struct shortfall shortfall = {RESOURCE_NONE};

    vec_each (ask, asks) {
        int64_t found = choose_for(site, pool, ask, ask->count, false, chosen);

        found += choose_for(site, pool, ask, ask->count - found, true, chosen);
        if (found == ask->count || shortfall.resource)
            continue;
        shortfall = ask->type ? (struct shortfall){RESOURCE_GPUS, ask->count, found, ask->type}
                              : (struct shortfall){RESOURCE_GPUS, gpu_asks_total(asks),
                                                   bitmap_count(&pool->gpus)};
    }
    return shortfall;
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

struct shortfall place_check(const struct site *site, const struct pool *pool,
                             const struct need *need)
{
    AUTO(pool) chosen = {0};
    struct shortfall shortfall = choose_gpus(site, pool, &need->gpus, &chosen.gpus);

    if (!shortfall.resource)
        shortfall = choose_gres(site, pool, &need->gres, &chosen);
    if (shortfall.resource)
        return shortfall;
    if (place_cpus(site, need) > count_cpus(site, pool))
        return (struct shortfall){RESOURCE_CPUS, place_cpus(site, need), count_cpus(site, pool)};
    if (place_mem_mib(site, need) > pool->mem_mib)
        return (struct shortfall){RESOURCE_MEMORY, place_mem_mib(site, need), pool->mem_mib};
    return shortfall;
}

struct pool place_take(const struct site *site, struct pool *pool, const struct need *need)
{
    struct pool taken = {.mem_mib = MIN(place_mem_mib(site, need), pool->mem_mib)};

    choose_gpus(site, pool, &need->gpus, &taken.gpus);
    if (site->every_gpu)
        bitmap_add_all(&taken.gpus, &pool->gpus);
    choose_gres(site, pool, &need->gres, &taken);
    take_cpus(site, pool, place_cpus(site, need), &taken);

    bitmap_remove_all(&pool->gpus, &taken.gpus);
    pool->mem_mib -= taken.mem_mib;
    for (size_t i = 0; i < taken.gres.count; i++)
        if (!site->inventory->gres.items[i].no_consume)
            pool_add_gres(pool, i, -taken.gres.items[i]);
    return taken;
}
