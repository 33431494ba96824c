#include "conf/reader.h"

#include "base/str.h"
#include "conf/words.h"
#include "model/hostlist.h"

enum {
    SPENT_MAX_BYTES = 512 << 20,
    NAME_OVERHEAD_BYTES = 32,
};

bool reader_afford(struct reader *reader, struct origin at, size_t count, size_t bytes_each)
{
    if (reader->spent_bytes > SPENT_MAX_BYTES)
        return false;
    reader->spent_bytes += count * (bytes_each + NAME_OVERHEAD_BYTES);
    if (reader->spent_bytes <= SPENT_MAX_BYTES)
        return true;
    report_error(&reader->report, at,
                 "the lists of names up to here take more than %d MiB; check their ranges",
                 SPENT_MAX_BYTES >> 20);
    return false;
}

bool reader_expand(struct reader *reader, const struct pair *pair, struct strv *names)
{
    AUTO(error) err = {0};
    size_t longest = 0;

    if (!reader_afford(reader, pair->at, 1, 0))
        return false;
    if (strchr(pair->value, '=')) {
        report_error(&reader->report, pair->at,
                     "the value of %s= takes in another key; end it with a blank, and put quotes "
                     "around the names only",
                     pair->key);
        return false;
    }
    if (hostlist_expand(names, pair->value, &err) < 0) {
        report_error(&reader->report, pair->at, "%s= has a %s; write it like n[01-16,20],login",
                     pair->key, err.text);
        /* It may have come close to the limit before it failed. */
        reader_afford(reader, pair->at, HOSTLIST_NAMES_MAX, 0);
        return false;
    }
    vec_each (name, names)
        longest = MAX(longest, strlen(*name));
    return reader_afford(reader, pair->at, names->count, longest);
}

static int compare_places(const void *left, const void *right)
{
    return (int)(*(const int64_t *)left - *(const int64_t *)right);
}

static void sort_unique(struct ints *places)
{
    size_t kept = 0;

    if (places->count)
        qsort(places->items, places->count, sizeof *places->items, compare_places);
    vec_each (place, places)
        if (!kept || places->items[kept - 1] != *place)
            places->items[kept++] = *place;
    places->count = kept;
}

static bool add_named(struct reader *reader, const char *name, struct origin at,
                      struct ints *places)
{
    int64_t node = name_index_find(&reader->nodes, name);
    int64_t set = node < 0 ? name_index_find(&reader->set_names, name) : -1;
    size_t all = reader->config->nodes.count;

    if (node >= 0) {
        *vec_push(places) = node;
    } else if (set >= 0) {
        if (reader_afford(reader, at, reader->sets.items[set].count, 0))
            vec_each (place, &reader->sets.items[set])
                *vec_push(places) = *place;
    } else if (word_is(name, "ALL")) {
        if (reader_afford(reader, at, all, 0))
            for (size_t place = 0; place < all; place++)
                *vec_push(places) = (int64_t)place;
    } else {
        return false;
    }
    return true;
}

void reader_resolve(struct reader *reader, const struct pair *pair, struct ints *places)
{
    AUTO(strv) names = {0};
    AUTO(strv) unknown = {0};

    if (!reader_expand(reader, pair, &names))
        return;
    vec_each (name, &names)
        if (!add_named(reader, *name, pair->at, places))
            strv_add(&unknown, *name);
    sort_unique(places);
    if (unknown.count) {
        AUTO_FREE char *list = hostlist_compress(&unknown);

        report_error(&reader->report, pair->at,
                     "%s= names %s, which no line defines; correct it, or add NodeName=%s",
                     pair->key, list, list);
        report_tag(&reader->report, TOPIC_UNKNOWN_NODE, pair, list);
    }
}

void reader_done(struct reader *reader)
{
    report_done(&reader->report);
    name_index_done(&reader->nodes);
    name_index_done(&reader->set_names);
    vec_each (set, &reader->sets)
        ints_done(set);
    vec_free(&reader->sets);
    strv_done(&reader->set_features);
}
