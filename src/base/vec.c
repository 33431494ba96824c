#include "base/vec.h"

#include <assert.h>
#include <string.h>

void *vec_push_sized(struct vec *vec, size_t item_size)
{
    if (vec->count + 2 > vec->capacity) {
        vec->capacity = MAX(vec->capacity * 2, vec->count + 2);
        vec->items = mem_resize(vec->items, vec->capacity, item_size);
    }
    return memset(vec->items + item_size * vec->count++, 0, item_size * 2);
}

void *vec_insert_sized(struct vec *vec, size_t index, size_t item_size)
{
    assert(index <= vec->count);

    char *end = vec_push_sized(vec, item_size), *item = vec->items + index * item_size;
    memmove(item + item_size, item, (size_t)(end - item));
    return memset(item, 0, item_size);
}

void vec_remove_sized(struct vec *vec, size_t index, size_t item_size)
{
    assert(index < vec->count);
    char *item = vec->items + index * item_size;
    /* The zeroed item after the last one moves down too. */
    memmove(item, item + item_size, (vec->count-- - index) * item_size);
}

size_t vec_place_sized(const struct vec *vec, const void *key, vec_compare_fn *compare,
                       size_t item_size)
{
    size_t low = 0, high = vec->count;

    while (low < high) {
        size_t middle = low + (high - low) / 2;

        if (compare(key, vec->items + middle * item_size) > 0)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

void *vec_find_sized(const struct vec *vec, const void *key, vec_compare_fn *compare,
                     size_t item_size)
{
    return vec->count ? bsearch(key, vec->items, vec->count, item_size, compare) : NULL;
}

bool ints_contain(const struct ints *ints, int64_t number)
{
    vec_each (item, ints)
        if (*item == number)
            return true;
    return false;
}

void ints_done(struct ints *ints)
{
    vec_free(ints);
}

static int compare_ints(const void *a, const void *b)
{
    int64_t first = *(const int64_t *)a, second = *(const int64_t *)b;

    return (first > second) - (first < second);
}

void ints_sort_unique(struct ints *ints)
{
    size_t kept = 0;

    vec_sort(ints, compare_ints);
    vec_each (number, ints)
        if (!kept || *number != ints->items[kept - 1])
            ints->items[kept++] = *number;
    ints->count = kept;
}
