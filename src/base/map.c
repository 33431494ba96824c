#include "base/map.h"

#include <assert.h>

struct map_entry {
    struct map_key key;
    void *value;
};

static size_t home_of(const struct map *map, struct map_key key)
{
    const uint64_t golden = UINT64_C(0x9e3779b97f4a7c15);

    return (((uint64_t)key.owner * golden ^ key.hash) * golden >> 32) & (map->capacity - 1);
}

/* The entry with the key, or else the empty one where it would go. */
static struct map_entry *find(const struct map *map, struct map_key key)
{
    for (size_t at = home_of(map, key);; at = (at + 1) & (map->capacity - 1)) {
        struct map_entry *entry = &map->entries[at];

        if (!entry->value || (entry->key.owner == key.owner && entry->key.hash == key.hash))
            return entry;
    }
}

void *map_get(const struct map *map, struct map_key key)
{
    return map->count ? find(map, key)->value : NULL;
}

static void grow(struct map *map)
{
    AUTO(map) old = *map;

    map->capacity = MAX(old.capacity * 2, 8);
    map->entries = mem_zeroed(map->capacity * sizeof *map->entries);
    for (size_t i = 0; i < old.capacity; i++)
        if (old.entries[i].value)
            *find(map, old.entries[i].key) = old.entries[i];
}

void map_add(struct map *map, struct map_key key, void *value)
{
    if (++map->count * 4 > map->capacity * 3)
        grow(map);
    *find(map, key) = (struct map_entry){key, value};
}

void map_remove(struct map *map, struct map_key key)
{
    struct map_entry *gone = find(map, key);

    assert(gone->value);
    gone->value = NULL;
    map->count--;
    /* Those that follow may have been put past it, and would not be found across the gap. */
    for (size_t at = (size_t)(gone - map->entries) + 1;; at++) {
        struct map_entry entry = TAKE(map->entries[at & (map->capacity - 1)]);

        if (!entry.value)
            return;
        *find(map, entry.key) = entry;
    }
}

void map_done(struct map *map)
{
    free(TAKE(*map).entries);
}
