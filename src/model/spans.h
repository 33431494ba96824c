/* A set of array indexes, such as "0-15:4,20". Its size does not depend on how many they are. */
#pragma once

#include "base/record.h"
#include "model/bounds.h"

struct span {
    int64_t first;
    int64_t last; /* a member */
    int64_t step;
};
RECORD(span);

/* In rising order, and each starts after the one before it has ended. A zeroed one is empty. */
struct spans {
    VEC_OF(struct span);
};

/* Loops over the members in rising order, as the int64_t `index`. */
#define spans_each(index, spans)                             \
    for (int64_t index = spans_next(spans, 0); (index) >= 0; \
         (index) = spans_next(spans, (index) + 1))

/* Replaces `spans`, unless the text is malformed or goes beyond SPANS_INDEX_MAX. */
bool spans_parse(struct spans *spans, const char *text);
/* As in Slurm, a step is written only if it holds throughout, and the list would be long. */
char *spans_format(const struct spans *spans);
/* For a set that came from a client. */
bool spans_are_valid(const struct spans *spans);

struct spans spans_of(int64_t index);
struct spans spans_copy(const struct spans *spans);
int64_t spans_count(const struct spans *spans);
/* The lowest member that is at least `from`, or -1. */
int64_t spans_next(const struct spans *spans, int64_t from);
bool spans_have(const struct spans *spans, int64_t index);
void spans_add_all(struct spans *spans, const struct spans *more);
/* Takes out the members that are in `wanted`, and gives them. */
struct spans spans_take(struct spans *spans, const struct spans *wanted);
void spans_done(struct spans *spans);
