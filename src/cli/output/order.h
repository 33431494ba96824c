/* The columns that -S sorts by. */
#pragma once

#include "base/error.h"
#include "cli/output/column.h"

struct order_key {
    const struct column *column;
    bool descending;
};

struct order {
    VEC_OF(struct order_key);
};

/* Adds the keys of a list such as "P,t,-p". */
int order_parse(struct order *order, const struct column *columns, const char *text,
                struct error *err);
void order_done(struct order *order);
