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
