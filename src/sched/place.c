#include "sched/place.h"

#include <errno.h>
#include <inttypes.h>

#include "base/str.h"

static bool within(int64_t number, int64_t min, int64_t max)
{
    return number >= min && number <= max;
}

int need_init(struct need *need, const struct demand *demand, struct error *err)
{
    if (!within(demand->ntasks, 0, TASKS_MAX) || !within(demand_tasks(demand), 1, TASKS_MAX))
        return error_set(err, EINVAL,
                         "Task count specification invalid\nthe most is %d on one node", TASKS_MAX);
    if (!within(demand->cpus_per_task, 0, INT32_MAX))
        return error_set(err, EINVAL, "CPU count specification invalid");
    if (!within(demand->mem_mib, MEM_ALL, MEM_MAX_MIB) ||
        !within(demand->mem_per_cpu_mib, 0, MEM_MAX_MIB))
        return error_set(err, EINVAL, "Memory specification can not be satisfied");

    struct need parsed = {demand_cpus(demand), demand_mem_mib(demand)};
    if (gpu_asks_parse(&parsed.gpus, demand, err) < 0)
        return -1;
    *need = parsed;
    return 0;
}

void need_done(struct need *need)
{
    gpu_asks_done(&need->gpus);
}

static int64_t memory_of(const struct site *site, const struct need *need)
{
    return need->mem_mib == MEM_ALL ? site->mem_mib : need->mem_mib;
}

static int64_t count_gpus(const struct site *site, const struct pool *pool,
                          const struct gpu_ask *ask)
{
    int64_t count = 0;

    bitmap_each (index, &pool->gpus)
        count += gpu_ask_accepts(ask, site->gpus->items[index].type);
    return count;
}

struct shortfall place_check(const struct site *site, const struct pool *pool,
                             const struct need *need)
{
    int64_t cpus = bitmap_count(&pool->cpus);

    /* Types do not overlap, so it is enough that each is there, and the total too. */
    vec_each (ask, &need->gpus) {
        int64_t asked = ask->type ? ask->count : gpu_asks_total(&need->gpus);
        int64_t available = count_gpus(site, pool, ask);

        if (asked > available)
            return (struct shortfall){RESOURCE_GPUS, asked, available, ask->type};
    }
    if (need->cpus > cpus)
        return (struct shortfall){RESOURCE_CPUS, need->cpus, cpus};
    if (memory_of(site, need) > pool->mem_mib)
        return (struct shortfall){RESOURCE_MEMORY, memory_of(site, need), pool->mem_mib};
    return (struct shortfall){RESOURCE_NONE};
}

/* Moves up to `count` members of `from` that are in `among` to `to`. Returns how many are left. */
static int64_t move_lowest(struct bitmap *to, struct bitmap *from, const struct bitmap *among,
                           int64_t count)
{
    bitmap_each (bit, among) {
        if (count <= 0)
            break;
        if (bitmap_has(from, bit)) {
            bitmap_clear(from, bit);
            bitmap_set(to, bit);
            count--;
        }
    }
    return count;
}

static void take_gpus(const struct site *site, struct pool *pool, const struct gpu_ask *ask,
                      struct pool *taken)
{
    AUTO(bitmap) suitable = {0};

    bitmap_each (index, &pool->gpus)
        if (gpu_ask_accepts(ask, site->gpus->items[index].type))
            bitmap_set(&suitable, index);
    move_lowest(&taken->gpus, &pool->gpus, &suitable, ask->count);
}

/* Each GPU gets its share of CPUs near it, as far as there are any. The rest come from anywhere. */
static void take_cpus(const struct site *site, struct pool *pool, int64_t count, struct pool *taken)
{
    int gpus_left = bitmap_count(&taken->gpus);

    bitmap_each (index, &taken->gpus) {
        int64_t share = (count + gpus_left - 1) / gpus_left;

        count -=
            share - move_lowest(&taken->cpus, &pool->cpus, &site->gpus->items[index].cpus, share);
        gpus_left--;
    }
    move_lowest(&taken->cpus, &pool->cpus, &pool->cpus, count);
}

struct pool place_take(const struct site *site, struct pool *pool, const struct need *need)
{
    struct pool taken = {.mem_mib = MIN(memory_of(site, need), pool->mem_mib)};

    vec_each (ask, &need->gpus)
        take_gpus(site, pool, ask, &taken);
    take_cpus(site, pool, need->cpus, &taken);
    pool->mem_mib -= taken.mem_mib;
    return taken;
}

static char *describe_amount(const struct shortfall *shortfall, int64_t amount)
{
    if (shortfall->resource == RESOURCE_MEMORY)
        return str_format("%" PRId64 " MiB of memory", amount);
    return str_format("%" PRId64 " %s%s%s%s", amount,
                      shortfall->resource == RESOURCE_CPUS ? "CPU" : "GPU", str_plural(amount),
                      shortfall->gpu_type ? " of type " : "", shortfall->gpu_type ?: "");
}

/* "; its types are a and b", where that helps. */
static char *describe_types(const struct shortfall *shortfall, const struct gpu_list *gpus)
{
    AUTO(strv) types = {0};

    vec_each (gpu, gpus)
        if (gpu->type && !strv_contains(&types, gpu->type))
            strv_add(&types, gpu->type);
    if (!shortfall->gpu_type || shortfall->available || !types.count)
        return str_copy("");

    AUTO_FREE char *list = strv_join(&types, ", ");
    return str_format("; its GPUs are of type %s", list);
}

char *place_explain(const struct shortfall *shortfall, const struct site *site, const char *owner)
{
    AUTO_FREE char *asked = describe_amount(shortfall, shortfall->asked);
    AUTO_FREE char *available =
        shortfall->available ? str_format("%" PRId64, shortfall->available) : str_copy("none");
    AUTO_FREE char *types = describe_types(shortfall, site->gpus);

    return str_format("asks for %s, but %s has %s%s", asked, owner, available, types);
}
