/* Lists of names with ranges in them, such as "gpu[01-03,7],login" or "/dev/nvidia[0-3]". */
#pragma once

#include "base/error.h"
#include "base/strv.h"
#include "model/bounds.h"

/* Adds each name, in the order written. Commas or blanks separate the list's items. */
int hostlist_expand(struct strv *names, const char *list, struct error *err);
/* Folds neighbours into ranges, and keeps the order. No names give "". */
char *hostlist_compress(const struct strv *names);
/* Sorts by the text before the last number, and then by that number: n2 comes before n10. */
void hostlist_sort(struct strv *names);
