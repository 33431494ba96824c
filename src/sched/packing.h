/* Shares of GPUs: what one comes to, and where it goes so that whole GPUs stay free. */
#pragma once

#include "model/gres.h"
#include "sched/pool.h"

/* Whether the GPU could, if it were empty. */
bool packing_can_hold(const struct inventory *inventory, int gpu, const struct share_ask *ask);
/* On a GPU that can hold it. */
struct share packing_share(const struct inventory *inventory, int gpu, const struct share_ask *ask);

struct packing {
    const struct inventory *inventory;
    const struct pool *pool;
    const struct share_ask *ask;
    const struct bitmap *handy; /* the GPUs that have enough free CPUs near them */
    bool handy_first;           /* that counts for more than anything else */
};

/*
 * The fullest shared GPU that has room, or else the smallest free one; clean ones go first. `room`
 * is set to how much it has, as the ask counts. If that is too little, none has more. -1 if none
 * could ever hold it.
 */
int packing_choose(const struct packing *packing, int64_t *room);
