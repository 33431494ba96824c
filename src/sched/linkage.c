#include "sched/linkage.h"

#include "base/str.h"

enum {
    CANDIDATES_MAX = 64,
    SETS_MAX = 12870, /* 8 of 16 */
    /* Any link counts for more than any nearness on the bus, and that for more than NUMA's. */
    NUMA_WEIGHT = 1,
    BRIDGE_WEIGHT = 2,
    BRIDGES_MAX = 7,
    LINK_WEIGHT = 16,
    LINKS_MAX = 1024,
};

enum criterion {
    CLEAN,
    WEAKEST,
    TOTAL,
    HANDY,
    UNTIED,
    CRITERIA,
};

/* More is better. */
struct set {
    uint64_t members; /* by place among the candidates */
    int64_t merits[CRITERIA];
};

struct search {
    const struct linkage *linkage;
    int size;
    int count;
    int indexes[CANDIDATES_MAX];
    struct set singles[CANDIDATES_MAX];
    int16_t weights[CANDIDATES_MAX][CANDIDATES_MAX];
    struct set best;
};

static int64_t links_to(const struct gpu *gpu, int other)
{
    return (size_t)other < gpu->links.count ? gpu->links.items[other] : 0;
}

static int common_bridges(const struct strv *a, const struct strv *b)
{
    size_t count = 0;

    while (count < MIN(MIN(a->count, b->count), BRIDGES_MAX) &&
           str_equal(a->items[count], b->items[count]))
        count++;
    return (int)count;
}

static int16_t weight_of(const struct gpu_list *gpus, int first, int second)
{
    const struct gpu *a = &gpus->items[first], *b = &gpus->items[second];
    int64_t direct = MAX(links_to(a, second), links_to(b, first));
    int64_t links = MAX(direct, MIN(a->switch_links, b->switch_links));
    bool same_numa = a->cpus.count && bitmap_has(&b->cpus, bitmap_next(&a->cpus, 0));

    return (int16_t)(MIN(MAX(links, 0), LINKS_MAX) * LINK_WEIGHT +
                     (int64_t)common_bridges(&a->bridges, &b->bridges) * BRIDGE_WEIGHT +
                     (same_numa ? NUMA_WEIGHT : 0));
}

static struct set single(const struct linkage *linkage, int place, int index)
{
    struct set set = {UINT64_C(1) << place,
                      {[CLEAN] = !linkage->gpus->items[index].outsiders.count,
                       [WEAKEST] = INT64_MAX,
                       [HANDY] = bitmap_has(linkage->handy, index)}};

    bitmap_each (other, linkage->free)
        set.merits[UNTIED] -= other == index ? 0 : weight_of(linkage->gpus, index, other);
    return set;
}

static void prepare(struct search *search)
{
    const struct linkage *linkage = search->linkage;

    bitmap_each (index, linkage->candidates) {
        int place = search->count;

        if (place == CANDIDATES_MAX)
            return;
        search->indexes[search->count++] = index;
        search->singles[place] = single(linkage, place, index);
        for (int other = 0; other < place; other++)
            search->weights[place][other] = search->weights[other][place] =
                weight_of(linkage->gpus, index, search->indexes[other]);
    }
}

static struct set with(const struct search *search, struct set set, int place)
{
    const struct set *added = &search->singles[place];

    for (uint64_t rest = set.members; rest; rest &= rest - 1) {
        int64_t weight = search->weights[place][__builtin_ctzll(rest)];

        set.merits[WEAKEST] = MIN(set.merits[WEAKEST], weight);
        set.merits[TOTAL] += weight;
    }
    set.members |= added->members;
    set.merits[CLEAN] += added->merits[CLEAN];
    set.merits[HANDY] += added->merits[HANDY];
    set.merits[UNTIED] += added->merits[UNTIED];
    return set;
}

static bool is_better(const struct set *set, const struct set *other)
{
    for (int criterion = 0; other->members && criterion < CRITERIA; criterion++)
        if (set->merits[criterion] != other->merits[criterion])
            return set->merits[criterion] > other->merits[criterion];
    return !other->members;
}

static struct bitmap indexes_of(const struct search *search, const struct set *set)
{
    struct bitmap indexes = {0};

    for (uint64_t rest = set->members; rest; rest &= rest - 1)
        bitmap_set(&indexes, search->indexes[__builtin_ctzll(rest)]);
    return indexes;
}

static void consider(struct search *search, struct set set)
{
    const struct linkage *linkage = search->linkage;

    if (!is_better(&set, &search->best))
        return;

    AUTO(bitmap) indexes = indexes_of(search, &set);
    if (!linkage->will_do || linkage->will_do(&indexes, linkage->context))
        search->best = set;
}

static void try_all(struct search *search, struct set set, int from, int lacking)
{
    if (!lacking)
        consider(search, set);
    for (int place = from; lacking && place + lacking <= search->count; place++)
        try_all(search, with(search, set, place), place + 1, lacking - 1);
}

static void try_around(struct search *search, struct set set)
{
    for (int size = 1; size < search->size; size++) {
        struct set best = {0};

        for (int place = 0; place < search->count; place++) {
            struct set larger = with(search, set, place);

            if (larger.members != set.members && is_better(&larger, &best))
                best = larger;
        }
        set = best;
    }
    consider(search, set);
}

static bool has_few_sets(int count, int size)
{
    int64_t sets = 1;

    for (int i = 0; i < MIN(size, count - size) && sets <= SETS_MAX; i++)
        sets = sets * (count - i) / (i + 1);
    return sets <= SETS_MAX;
}

void linkage_improve(const struct linkage *linkage, struct bitmap *chosen)
{
    struct search search = {linkage, bitmap_count(chosen)};

    prepare(&search);
    if (search.size > search.count)
        return;
    if (has_few_sets(search.count, search.size))
        try_all(&search, (struct set){.merits[WEAKEST] = INT64_MAX}, 0, search.size);
    else
        for (int place = 0; place < search.count; place++)
            try_around(&search, search.singles[place]);
    if (search.best.members) {
        bitmap_done(chosen);
        *chosen = indexes_of(&search, &search.best);
    }
}
