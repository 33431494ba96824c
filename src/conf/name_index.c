#include "conf/name_index.h"

#include <search.h>

struct named {
    const char *name;
    size_t place;
};

static int compare_names(const void *left, const void *right)
{
    return strcmp(((const struct named *)left)->name, ((const struct named *)right)->name);
}

void name_index_add(struct name_index *index, const char *name, size_t place)
{
    struct named *entry = mem_zeroed(sizeof *entry);

    *entry = (struct named){name, place};
    if (!tsearch(entry, &index->tree, compare_names))
        abort();
}

int64_t name_index_find(const struct name_index *index, const char *name)
{
    struct named *const *found = tfind(&(struct named){name}, &index->tree, compare_names);

    return found ? (int64_t)(*found)->place : -1;
}

void name_index_done(struct name_index *index)
{
    tdestroy(TAKE(index->tree), free);
}
