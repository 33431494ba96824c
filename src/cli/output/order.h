/* Sorting rows by their columns, as -S asks. */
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
/* Rows that tie stay in the order that they have. Numbers within text count as numbers. */
void order_sort(const struct order *order, struct rows *rows);
void order_done(struct order *order);
