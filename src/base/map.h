/* Pointers by key, in a hash table. A zeroed one is empty. */
#pragma once

#include "base/mem.h"

/* A hash counts only among those of one owner, so that nobody can pass for another. */
struct map_key {
    int64_t owner;
    uint64_t hash;
};

struct map {
    struct map_entry *entries;
    size_t count;
    size_t capacity;
};

/* NULL if there is none. */
void *map_get(const struct map *map, struct map_key key);
/* The key must be new, and the value not NULL. */
void map_add(struct map *map, struct map_key key, void *value);
/* The key must be there. */
void map_remove(struct map *map, struct map_key key);
/* Frees nothing that the values point to. */
void map_done(struct map *map);
