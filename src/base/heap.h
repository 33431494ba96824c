/* A VEC that is kept as a binary heap: its first item is its least. */
#pragma once

#include "base/vec.h"

struct heap_rules {
    size_t item_size;
    vec_compare_fn *compare;
    void (*on_placed)(void *item, size_t index); /* for items that know their place; or NULL */
};

void heap_add(void *heap, const struct heap_rules *rules, const void *item);
void heap_remove(void *heap, const struct heap_rules *rules, size_t index);
/* After the item at `index` has changed. */
void heap_fix(void *heap, const struct heap_rules *rules, size_t index);
/* After any number of them have. */
void heap_fix_all(void *heap, const struct heap_rules *rules);

/* The items right below one are at this index and the next, if there are so many. */
static inline size_t heap_child(size_t index)
{
    return 2 * index + 1;
}
