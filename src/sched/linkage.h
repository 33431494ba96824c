/* Which of a node's GPUs go best together. */
#pragma once

#include "model/hardware.h"

/* The bitmaps are of indexes in `gpus`. */
struct linkage {
    const struct gpu_list *gpus;
    const struct bitmap *free;       /* what later jobs will choose from */
    const struct bitmap *candidates; /* of those, what this one can */
    const struct bitmap *handy;      /* those that have enough free CPUs near them */
    bool (*will_do)(const struct bitmap *set, const void *context); /* NULL: any set will */
    const void *context;
};

/*
 * Replaces `chosen` with the best set of its size that will do, if it finds one. Sets are compared
 * by, in turn: fewest outsiders, strongest weakest link, strongest links in all, most that are
 * handy, weakest links to the free GPUs that are left, and lowest indexes.
 *
 * Up to 16 candidates it tries every set. Beyond that it may try only one around each of the first
 * 64, so the work is bounded.
 */
void linkage_improve(const struct linkage *linkage, struct bitmap *chosen);
