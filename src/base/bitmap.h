/* A set of small numbers, such as CPUs, written like "0-3,8". A zeroed bitmap is empty. */
#pragma once

#include "base/vec.h"

enum {
    BITMAP_LIMIT = 1 << 16, /* members are below this */
};

struct bitmap {
    VEC_OF(uint64_t);
};

/* Loops over the members in rising order, as the int `bit`. */
#define bitmap_each(bit, map) \
    for (int bit = bitmap_next(map, 0); (bit) >= 0; (bit) = bitmap_next(map, (bit) + 1))

void bitmap_set(struct bitmap *map, int bit);
void bitmap_set_range(struct bitmap *map, int first, int last);
void bitmap_clear(struct bitmap *map, int bit);
bool bitmap_has(const struct bitmap *map, int bit);
/* The lowest member that is at least `from`, or -1. */
int bitmap_next(const struct bitmap *map, int from);
/* The last of the members that follow this one with no gap. */
int bitmap_run_end(const struct bitmap *map, int member);
int bitmap_count(const struct bitmap *map);
bool bitmap_equal(const struct bitmap *a, const struct bitmap *b);
void bitmap_add_all(struct bitmap *map, const struct bitmap *other);
void bitmap_remove_all(struct bitmap *map, const struct bitmap *other);
void bitmap_keep_only(struct bitmap *map, const struct bitmap *other);
char *bitmap_format(const struct bitmap *map);
/* With no ranges: "0,1,2,3,8". */
char *bitmap_list(const struct bitmap *map);
/* Replaces `map`, unless the text is malformed. */
bool bitmap_parse(struct bitmap *map, const char *text);
void bitmap_done(struct bitmap *map);
