/* What a node will have free from now on, if every job takes all of its time. */
#pragma once

#include "sched/pool.h"

/* It lasts until the next one starts. */
struct stretch {
    int64_t from_ms;
    struct pool free;
};

struct timeline {
    VEC_OF(struct stretch);
};

/* Starts afresh, with this much free at all times. */
void timeline_reset(struct timeline *timeline, const struct pool *all);
void timeline_take(struct timeline *timeline, int64_t from_ms, int64_t until_ms,
                   const struct pool *taken);
/* What is free for all of that time. */
struct pool timeline_window(const struct timeline *timeline, int64_t from_ms, int64_t until_ms);
const struct pool *timeline_at(const struct timeline *timeline, int64_t at_ms);
void timeline_done(struct timeline *timeline);
