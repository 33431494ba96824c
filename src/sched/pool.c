#include "sched/pool.h"

#include "base/str.h"

// clang-format off
SCHEMA(pool,
    FIELD(pool, cpus),
    FIELD(pool, gpus),
    FIELD(pool, mem_mib),
    FIELD(pool, gres),
    FIELD(pool, parts),
    RECORD_FIELD(pool, share, share));
// clang-format on

int64_t pool_gres(const struct pool *pool, size_t item)
{
    return item < pool->gres.count ? pool->gres.items[item] : 0;
}

static void set_amount(struct ints *amounts, size_t index, int64_t amount)
{
    while (amount && amounts->count <= index)
        vec_push(amounts);
    if (index < amounts->count)
        amounts->items[index] = amount;
}

void pool_add_gres(struct pool *pool, size_t item, int64_t amount)
{
    set_amount(&pool->gres, item, MAX(pool_gres(pool, item) + amount, 0));
}

int64_t pool_parts(const struct pool *pool, int gpu)
{
    if (bitmap_has(&pool->gpus, gpu))
        return GPU_PARTS;
    return (size_t)gpu < pool->parts.count ? pool->parts.items[gpu] : 0;
}

void pool_add_parts(struct pool *pool, int gpu, int64_t parts)
{
    int64_t total = MAX(pool_parts(pool, gpu) + parts, 0);

    (total >= GPU_PARTS ? bitmap_set : bitmap_clear)(&pool->gpus, gpu);
    set_amount(&pool->parts, (size_t)gpu, total >= GPU_PARTS ? 0 : total);
}

struct pool pool_of_inventory(const struct inventory *inventory, bool faulty_too)
{
    struct pool pool = {.mem_mib = inventory->mem_mib};

    for (int cpu = 0; cpu < inventory->cpus; cpu++)
        bitmap_set(&pool.cpus, cpu);
    vec_each (gpu, &inventory->gpus)
        if (faulty_too || !gpu->problem)
            bitmap_set(&pool.gpus, (int)(gpu - inventory->gpus.items));
    vec_each (item, &inventory->gres)
        *vec_push(&pool.gres) = faulty_too || !item->problem ? item->count : 0;
    return pool;
}

static const char *file_of(const struct gres_item *item)
{
    return item->files.count ? item->files.items[0].path : NULL;
}

/*
 * Charges it to the items of its name and file: first to those of its type, which may be renamed.
 */
static void add_granted(struct pool *pool, const struct granted_gres *granted,
                        const struct gres_items *items)
{
    int64_t left = granted->count;

    for (int any_type = 0; any_type <= 1; any_type++) {
        for (size_t i = 0; i < items->count; i++) {
            const struct gres_item *item = &items->items[i];
            int64_t amount = MIN(left, MAX(item->count - pool_gres(pool, i), 0));

            if (!str_equal(granted->name, item->name) || !str_equal(granted->file, file_of(item)) ||
                !(any_type || str_equal(granted->type, item->type)))
                continue;
            pool_add_gres(pool, i, item->no_consume ? 0 : amount);
            left -= amount;
        }
    }
}

void pool_add_grant(struct pool *pool, const struct grant *grant, const struct inventory *inventory)
{
    AUTO(bitmap) gpus = grant_gpu_indexes(grant, &inventory->gpus);
    const struct share *share = grant_share(grant);

    bitmap_add_all(&pool->cpus, &grant->cpus);
    bitmap_each (index, &gpus)
        pool_add_parts(pool, index, share ? share->parts : GPU_PARTS);
    pool->mem_mib += grant->mem_mib;
    vec_each (granted, &grant->gres)
        add_granted(pool, granted, &inventory->gres);
}

struct grant pool_to_grant(const struct pool *pool, const struct inventory *inventory,
                           const char *node)
{
    struct grant grant = {.node = str_copy(node), .mem_mib = pool->mem_mib};

    bitmap_add_all(&grant.cpus, &pool->cpus);
    vec_each (gpu, &inventory->gpus) {
        struct granted_gpu name = grant_name_gpu(gpu);

        name.share = pool->share;
        if (pool_parts(pool, (int)(gpu - inventory->gpus.items)))
            *vec_push(&grant.gpus) = granted_gpu_copy(&name);
    }
    vec_each (item, &inventory->gres) {
        int64_t count = pool_gres(pool, (size_t)(item - inventory->gres.items));

        if (count)
            *vec_push(&grant.gres) = (struct granted_gres){
                str_copy(item->name), str_copy(item->type), str_copy(file_of(item)), count};
    }
    return grant;
}

void pool_remove(struct pool *pool, const struct pool *other)
{
    bitmap_remove_all(&pool->cpus, &other->cpus);
    bitmap_each (index, &other->gpus)
        pool_add_parts(pool, index, -GPU_PARTS);
    for (size_t index = 0; index < other->parts.count; index++)
        pool_add_parts(pool, (int)index, -other->parts.items[index]);
    pool->mem_mib = MAX(pool->mem_mib - other->mem_mib, 0);
    for (size_t item = 0; item < other->gres.count; item++)
        pool_add_gres(pool, item, -other->gres.items[item]);
}

void pool_narrow(struct pool *pool, const struct pool *other)
{
    bitmap_each (index, &pool->gpus)
        pool_add_parts(pool, index, pool_parts(other, index) - GPU_PARTS);
    for (size_t index = 0; index < pool->parts.count; index++)
        pool->parts.items[index] = MIN(pool->parts.items[index], pool_parts(other, (int)index));
    for (size_t item = 0; item < pool->gres.count; item++)
        pool->gres.items[item] = MIN(pool->gres.items[item], pool_gres(other, item));
    bitmap_keep_only(&pool->cpus, &other->cpus);
    pool->mem_mib = MIN(pool->mem_mib, other->mem_mib);
}
