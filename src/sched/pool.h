/* Resources to choose from: what a node has free, or what a job has left for its steps. */
#pragma once

#include "model/inventory.h"
#include "model/resources.h"

/* Its numbers refer to an inventory. */
struct pool {
    struct bitmap cpus;
    struct bitmap gpus; /* by index: those that it has all of */
    int64_t mem_mib;
    struct ints gres;   /* an amount of each item; those past the end are 0 */
    struct ints parts;  /* likewise, of each GPU that it has only some of */
    struct share share; /* from place_take(): what its one GPU is to be granted as, if not whole */
};
RECORD(pool);

/* All of an inventory; what has a problem only if `faulty_too`. */
struct pool pool_of_inventory(const struct inventory *inventory, bool faulty_too);
/* What the inventory no longer has is left out, and so is what is not consumed. */
void pool_add_grant(struct pool *pool, const struct grant *grant,
                    const struct inventory *inventory);
struct grant pool_to_grant(const struct pool *pool, const struct inventory *inventory,
                           const char *node);

int64_t pool_gres(const struct pool *pool, size_t item);
/* `amount` may be negative, and the result is never. */
void pool_add_gres(struct pool *pool, size_t item, int64_t amount);

/* From 0 to GPU_PARTS. */
int64_t pool_parts(const struct pool *pool, int gpu);
/* `parts` may be negative. Shares that add up to a GPU make it whole again. */
void pool_add_parts(struct pool *pool, int gpu, int64_t parts);

/* Leaves only what `other` has too. */
void pool_narrow(struct pool *pool, const struct pool *other);
void pool_remove(struct pool *pool, const struct pool *other);
