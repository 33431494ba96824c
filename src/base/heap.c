#include "base/heap.h"

#include <assert.h>

static char *item_at(const struct vec *heap, const struct heap_rules *rules, size_t index)
{
    return heap->items + index * rules->item_size;
}

static void put(struct vec *heap, const struct heap_rules *rules, size_t index, const void *item)
{
    memmove(item_at(heap, rules, index), item, rules->item_size);
    if (rules->on_placed)
        rules->on_placed(item_at(heap, rules, index), index);
}

/* These two move a gap to where `item` belongs, and return that. */

static size_t rise(struct vec *heap, const struct heap_rules *rules, size_t gap, const void *item)
{
    for (; gap && rules->compare(item, item_at(heap, rules, (gap - 1) / 2)) < 0;
         gap = (gap - 1) / 2)
        put(heap, rules, gap, item_at(heap, rules, (gap - 1) / 2));
    return gap;
}

static size_t sink(struct vec *heap, const struct heap_rules *rules, size_t gap, const void *item)
{
    for (size_t child; (child = heap_child(gap)) < heap->count; gap = child) {
        if (child + 1 < heap->count &&
            rules->compare(item_at(heap, rules, child + 1), item_at(heap, rules, child)) < 0)
            child++;
        if (rules->compare(item_at(heap, rules, child), item) >= 0)
            break;
        put(heap, rules, gap, item_at(heap, rules, child));
    }
    return gap;
}

/* The item that is being moved waits in the spare one after the last, which is zeroed again. */
static void settle_spare(struct vec *heap, const struct heap_rules *rules, size_t gap,
                         bool may_rise)
{
    char *spare = item_at(heap, rules, heap->count);

    if (may_rise)
        gap = rise(heap, rules, gap, spare);
    if (gap < heap->count)
        put(heap, rules, sink(heap, rules, gap, spare), spare);
    memset(spare, 0, rules->item_size);
}

static void settle(struct vec *heap, const struct heap_rules *rules, size_t index, bool may_rise)
{
    memcpy(item_at(heap, rules, heap->count), item_at(heap, rules, index), rules->item_size);
    settle_spare(heap, rules, index, may_rise);
}

void heap_add(void *heap, const struct heap_rules *rules, const void *item)
{
    struct vec *vec = heap;

    memcpy(vec_push_sized(vec, rules->item_size), item, rules->item_size);
    settle(vec, rules, vec->count - 1, true);
}

void heap_remove(void *heap, const struct heap_rules *rules, size_t index)
{
    struct vec *vec = heap;

    assert(index < vec->count);
    vec->count--;
    settle_spare(vec, rules, index, index < vec->count);
}

void heap_fix(void *heap, const struct heap_rules *rules, size_t index)
{
    settle(heap, rules, index, true);
}

void heap_fix_all(void *heap, const struct heap_rules *rules)
{
    for (size_t index = ((struct vec *)heap)->count; index > 0; index--)
        settle(heap, rules, index - 1, false);
}
