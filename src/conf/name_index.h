/* From names to their places in a list. A zeroed index is empty. It borrows the names. */
#pragma once

#include "base/mem.h"

struct name_index {
    void *tree;
};

/* The name must not be there yet. */
void name_index_add(struct name_index *index, const char *name, size_t place);
/* -1 if it is not there. */
int64_t name_index_find(const struct name_index *index, const char *name);
void name_index_done(struct name_index *index);
