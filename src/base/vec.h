/* Growing arrays of any type. A zeroed one is empty. Growing moves the items. */
#pragma once

#include "base/mem.h"

#define VEC_OF(type) \
    type *items;     \
    size_t count;    \
    size_t capacity
#define VEC(type)     \
    struct {          \
        VEC_OF(type); \
    }

/* Every VEC has this layout, whatever its item type. */
struct vec {
    VEC_OF(char);
};

/* Appends a zeroed item and gives its address. One more zeroed item always follows the last. */
#define vec_push(v) ((__typeof__((v)->items))vec_push_sized((struct vec *)(v), VEC_ITEM_SIZE(v)))
/* Makes room for a zeroed item at `index`, which may be the count, and gives its address. */
#define vec_insert(v, index) \
    ((__typeof__((v)->items))vec_insert_sized((struct vec *)(v), index, VEC_ITEM_SIZE(v)))
/* Removes the item at `index`, keeping the order of the rest. */
#define vec_remove(v, index) vec_remove_sized((struct vec *)(v), index, VEC_ITEM_SIZE(v))
/* Frees the array, but nothing that its items point to. */
#define vec_free(v) free(TAKE(*(v)).items)
/* Loops with `item` pointing to each item in turn. */
#define vec_each(item, v) \
    for (__auto_type item = (v)->items; item && item < (v)->items + (v)->count; item++)
/* The index of the first `item` for which `condition` holds, as it must for all that follow. */
#define vec_search(item, v, condition)                  \
    ({                                                  \
        size_t low_ = 0, high_ = (v)->count;            \
        while (low_ < high_) {                          \
            size_t middle_ = low_ + (high_ - low_) / 2; \
            __auto_type item = &(v)->items[middle_];    \
            if (condition)                              \
                high_ = middle_;                        \
            else                                        \
                low_ = middle_ + 1;                     \
        }                                               \
        low_;                                           \
    })
/* Sorts with a comparison such as qsort() takes. */
#define vec_sort(v, compare) \
    ((v)->count ? qsort((v)->items, (v)->count, VEC_ITEM_SIZE(v), compare) : (void)0)

/*
 * For a sorted array, with `compare(key, item)` as for bsearch(): the index of the first item that
 * is not before `key`, and the address of one that equals it or NULL.
 */
#define vec_place(v, key, compare) \
    vec_place_sized((const struct vec *)(v), key, compare, VEC_ITEM_SIZE(v))
#define vec_find(v, key, compare)                                                  \
    ((__typeof__((v)->items))vec_find_sized((const struct vec *)(v), key, compare, \
                                            VEC_ITEM_SIZE(v)))

#define VEC_ITEM_SIZE(v) sizeof(__typeof__(*(v)->items))

void *vec_push_sized(struct vec *vec, size_t item_size) __attribute__((returns_nonnull));
void *vec_insert_sized(struct vec *vec, size_t index, size_t item_size)
    __attribute__((returns_nonnull));
void vec_remove_sized(struct vec *vec, size_t index, size_t item_size);

typedef int vec_compare_fn(const void *key, const void *item);
size_t vec_place_sized(const struct vec *vec, const void *key, vec_compare_fn *compare,
                       size_t item_size);
void *vec_find_sized(const struct vec *vec, const void *key, vec_compare_fn *compare,
                     size_t item_size);

struct ints {
    VEC_OF(int64_t);
};

bool ints_contain(const struct ints *ints, int64_t number);
/* Sorts them, and drops repeats. */
void ints_sort_unique(struct ints *ints);
void ints_done(struct ints *ints);
