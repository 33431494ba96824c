#include "sched/packing.h"

#include "base/str.h"
#include "sched/linkage.h"

enum {
    CRITERIA = 5
};

/* gpumem is worked out in MiB, so that products with GPU_PARTS do not overflow. */
static int unit_shift(const struct share_ask *ask)
{
    return ask->kind == SHARE_GPUMEM ? 20 : 0;
}

static int64_t units_asked(const struct share_ask *ask)
{
    return ask->count >> unit_shift(ask);
}

/* What an empty GPU has. One that cannot be asked for its memory might have enough. */
static int64_t units_of(const struct inventory *inventory, int index, const struct share_ask *ask)
{
    const struct gpu *gpu = &inventory->gpus.items[index];

    if (!gpu_ask_accepts(&(struct gpu_ask){ask->type}, gpu))
        return 0;
    if (ask->kind == SHARE_GPUMEM)
        return MIN(MAX(gpu->mem_mib, 0) ?: gpu->problem ? units_asked(ask) : 0, INT32_MAX);
    vec_each (item, &inventory->gres)
        if (str_equal(item->name, share_names[ask->kind]) && item->gpu == index)
            return MIN(MAX(item->count, 0), INT32_MAX);
    return 0;
}

bool packing_can_hold(const struct inventory *inventory, int gpu, const struct share_ask *ask)
{
    return units_of(inventory, gpu, ask) >= units_asked(ask);
}

/* Parts are rounded down, so shares that add up to the GPU always fit it. */
struct share packing_share(const struct inventory *inventory, int gpu, const struct share_ask *ask)
{
    int64_t all = MAX(units_of(inventory, gpu, ask), 1), units = MIN(units_asked(ask), all);
    int64_t mem_mib = MIN(inventory->gpus.items[gpu].mem_mib, INT32_MAX);

    return (struct share){ask->kind, ask->count, units * GPU_PARTS / all,
                          mem_mib > 0 ? MAX(mem_mib * units / all, 1) : 0};
}

/* The most units whose parts, rounded down, are in the pool. */
static int64_t room_on(const struct packing *packing, int gpu)
{
    int64_t all = units_of(packing->inventory, gpu, packing->ask);
    int64_t parts = pool_parts(packing->pool, gpu);

    return all && parts ? ((parts + 1) * all - 1) / GPU_PARTS << unit_shift(packing->ask) : 0;
}

/* More is better. */
struct merits {
    int64_t of[CRITERIA];
};

static struct merits merits_of(const struct packing *packing, int index)
{
    const struct gpu *gpu = &packing->inventory->gpus.items[index];
    int64_t room = room_on(packing, index);

    if (room < packing->ask->count)
        return (struct merits){{packing_can_hold(packing->inventory, index, packing->ask), room}};
    return (struct merits){{2, packing->handy_first && bitmap_has(packing->handy, index),
                            !gpu->outsiders.count, !bitmap_has(&packing->pool->gpus, index),
                            -room}};
}

static int compare_merits(const struct merits *a, const struct merits *b)
{
    for (int criterion = 0; criterion < CRITERIA; criterion++)
        if (a->of[criterion] != b->of[criterion])
            return a->of[criterion] > b->of[criterion] ? 1 : -1;
    return 0;
}

static struct bitmap best_gpus(const struct packing *packing)
{
    struct bitmap gpus = {0};
    struct merits best = {0};

    for (int index = 0; index < (int)packing->inventory->gpus.count; index++) {
        struct merits merits = merits_of(packing, index);
        int order = compare_merits(&merits, &best);

        if (order > 0) {
            bitmap_done(&gpus);
            best = merits;
        }
        if (order >= 0)
            bitmap_set(&gpus, index);
    }
    return gpus;
}

int packing_choose(const struct packing *packing, int64_t *room)
{
    AUTO(bitmap) equals = best_gpus(packing), chosen = {0};
    int index = bitmap_next(&equals, 0);

    *room = index < 0 ? 0 : room_on(packing, index);
    if (index < 0 || !packing_can_hold(packing->inventory, index, packing->ask))
        return -1;
    bitmap_set(&chosen, index);
    linkage_improve(
        &(struct linkage){&packing->inventory->gpus, &packing->pool->gpus, &equals, packing->handy},
        &chosen);
    return bitmap_next(&chosen, 0);
}
