#include "base/bitmap.h"

#include <assert.h>
#include <string.h>

#include "base/buf.h"
#include "base/str.h"
#include "base/strv.h"

static size_t word_of(int bit)
{
    return (size_t)bit / 64;
}

static uint64_t mask_of(int bit)
{
    return UINT64_C(1) << (bit % 64);
}

void bitmap_set(struct bitmap *map, int bit)
{
    assert(bit >= 0 && bit < BITMAP_LIMIT);
    while (map->count <= word_of(bit))
        vec_push(map);
    map->items[word_of(bit)] |= mask_of(bit);
}

void bitmap_clear(struct bitmap *map, int bit)
{
    if (bitmap_has(map, bit))
        map->items[word_of(bit)] &= ~mask_of(bit);
}

bool bitmap_has(const struct bitmap *map, int bit)
{
    return bit >= 0 && word_of(bit) < map->count && (map->items[word_of(bit)] & mask_of(bit));
}

int bitmap_next(const struct bitmap *map, int from)
{
    uint64_t wanted = ~(mask_of(from) - 1);

    for (size_t word = word_of(from); word < map->count; word++, wanted = UINT64_MAX)
        if (map->items[word] & wanted)
            return (int)word * 64 + __builtin_ctzll(map->items[word] & wanted);
    return -1;
}

int bitmap_count(const struct bitmap *map)
{
    int count = 0;

    vec_each (word, map)
        count += __builtin_popcountll(*word);
    return count;
}

void bitmap_add_all(struct bitmap *map, const struct bitmap *other)
{
    while (map->count < other->count)
        vec_push(map);
    for (size_t word = 0; word < other->count; word++)
        map->items[word] |= other->items[word];
}

void bitmap_remove_all(struct bitmap *map, const struct bitmap *other)
{
    for (size_t word = 0; word < MIN(map->count, other->count); word++)
        map->items[word] &= ~other->items[word];
}

char *bitmap_format(const struct bitmap *map)
{
    struct buf text = {0};

    bitmap_each (bit, map) {
        int first = bit;

        while (bitmap_has(map, bit + 1))
            bit++;
        buf_separate(&text, ",");
        buf_printf(&text, "%d", first);
        if (bit > first)
            buf_printf(&text, "-%d", bit);
    }
    return buf_take(&text);
}

bool bitmap_parse(struct bitmap *map, const char *text)
{
    AUTO(strv) ranges = {0};
    AUTO(bitmap) parsed = {0};

    strv_split(&ranges, text, ",\n");
    vec_each (range, &ranges) {
        char *high = *range;
        const char *low = strsep(&high, "-");
        int64_t first, last;

        if (!str_to_int(low, 0, BITMAP_LIMIT - 1, &first) ||
            !str_to_int(high ? high : low, first, BITMAP_LIMIT - 1, &last))
            return false;
        for (int bit = (int)first; bit <= last; bit++)
            bitmap_set(&parsed, bit);
    }
    bitmap_done(map);
    *map = TAKE(parsed);
    return true;
}

void bitmap_done(struct bitmap *map)
{
    vec_free(map);
}
