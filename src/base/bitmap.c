#include "base/bitmap.h"

#include <assert.h>
#include <string.h>

#include "base/buf.h"
#include "base/str.h"

enum {
    PARSE_MEMBERS_MAX = 4 * BITMAP_LIMIT /* with repeats, which would otherwise cost no text */
};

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

void bitmap_set_range(struct bitmap *map, int first, int last)
{
    assert(first >= 0 && first <= last);
    bitmap_set(map, last);
    for (size_t word = word_of(first); word <= word_of(last); word++)
        map->items[word] |= (word == word_of(first) ? -mask_of(first) : UINT64_MAX) &
                            (word == word_of(last) ? mask_of(last) - 1 : UINT64_MAX);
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
    uint64_t wanted = -mask_of(from);

    for (size_t word = word_of(from); word < map->count; word++, wanted = UINT64_MAX)
        if (map->items[word] & wanted)
            return (int)word * 64 + __builtin_ctzll(map->items[word] & wanted);
    return -1;
}

int bitmap_run_end(const struct bitmap *map, int member)
{
    uint64_t wanted = -mask_of(member);

    for (size_t word = word_of(member); word < map->count; word++, wanted = UINT64_MAX)
        if (~map->items[word] & wanted)
            return (int)word * 64 + __builtin_ctzll(~map->items[word] & wanted) - 1;
    return (int)map->count * 64 - 1;
}

int bitmap_count(const struct bitmap *map)
{
    int count = 0;

    vec_each (word, map)
        count += __builtin_popcountll(*word);
    return count;
}

bool bitmap_equal(const struct bitmap *a, const struct bitmap *b)
{
    for (size_t word = 0; word < MAX(a->count, b->count); word++)
        if ((word < a->count ? a->items[word] : 0) != (word < b->count ? b->items[word] : 0))
            return false;
    return true;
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

void bitmap_keep_only(struct bitmap *map, const struct bitmap *other)
{
    for (size_t i = 0; i < map->count; i++)
        map->items[i] &= i < other->count ? other->items[i] : 0;
}

char *bitmap_format(const struct bitmap *map)
{
    struct buf text = {0};

    bitmap_each (bit, map) {
        int first = bit;

        bit = bitmap_run_end(map, first);
        buf_separate(&text, ",");
        buf_add_int(&text, first);
        if (bit > first)
            buf_add_int(&text, -bit); /* with its dash */
    }
    return buf_take(&text);
}

bool bitmap_parse(struct bitmap *map, const char *text)
{
    AUTO(bitmap) parsed = {0};
    int64_t marked = 0;

    for (size_t length; *(text += strspn(text, ",\n")); text += length) {
        AUTO_FREE char *range = str_copy_n(text, length = strcspn(text, ",\n"));
        char *high = range;
        const char *low = strsep(&high, "-");
        int64_t first, last;

        if (!str_to_int(low, 0, BITMAP_LIMIT - 1, &first) ||
            !str_to_int(high ? high : low, first, BITMAP_LIMIT - 1, &last) ||
            (marked += last - first + 1) > PARSE_MEMBERS_MAX)
            return false;
        bitmap_set_range(&parsed, (int)first, (int)last);
    }
    bitmap_done(map);
    *map = TAKE(parsed);
    return true;
}

char *bitmap_list(const struct bitmap *map)
{
    struct buf text = {0};

    bitmap_each (bit, map)
        buf_printf(&text, "%s%d", text.length ? "," : "", bit);
    return buf_take(&text);
}

void bitmap_done(struct bitmap *map)
{
    vec_free(map);
}
