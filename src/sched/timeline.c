#include "sched/timeline.h"

void timeline_reset(struct timeline *timeline, const struct pool *all)
{
    timeline_done(timeline);
    *vec_push(timeline) = (struct stretch){INT64_MIN, pool_copy(all)};
}

static size_t index_at(const struct timeline *timeline, int64_t at_ms)
{
    return vec_search(stretch, timeline, stretch->from_ms > at_ms) - 1;
}

/* Sees to it that a stretch starts at that time, and gives its index. */
static size_t cut_at(struct timeline *timeline, int64_t at_ms)
{
    size_t index = index_at(timeline, at_ms);

    if (timeline->items[index].from_ms == at_ms)
        return index;

    struct stretch rest = {at_ms, pool_copy(&timeline->items[index].free)};
    *vec_insert(timeline, index + 1) = rest;
    return index + 1;
}

void timeline_take(struct timeline *timeline, int64_t from_ms, int64_t until_ms,
                   const struct pool *taken)
{
    size_t first = cut_at(timeline, from_ms), end = cut_at(timeline, until_ms);

    for (size_t index = first; index < end; index++)
        pool_remove(&timeline->items[index].free, taken);
}

const struct pool *timeline_at(const struct timeline *timeline, int64_t at_ms)
{
    return &timeline->items[index_at(timeline, at_ms)].free;
}

struct pool timeline_window(const struct timeline *timeline, int64_t from_ms, int64_t until_ms)
{
    size_t index = index_at(timeline, from_ms);
    struct pool window = pool_copy(&timeline->items[index].free);

    while (++index < timeline->count && timeline->items[index].from_ms < until_ms)
        pool_narrow(&window, &timeline->items[index].free);
    return window;
}

void timeline_done(struct timeline *timeline)
{
    vec_each (stretch, timeline)
        pool_done(&stretch->free);
    vec_free(timeline);
}
