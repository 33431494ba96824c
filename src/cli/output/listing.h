/* A table's lines, until they are all there to be sorted. It keeps nothing of the rows. */
#pragma once

#include <stdio.h>

#include "cli/output/order.h"
#include "cli/output/table.h"

/* Start with the first two set. */
struct listing {
    const struct table *table;
    const struct order *order;
    struct buf text;
    struct ints ends; /* of each line in `text` */
    /* For each line and key in turn, a number or where its text is in `words`. */
    struct ints values;
    struct buf words;
};

void listing_add(struct listing *listing, const struct row *row);
/* Lines that tie stay in the order that they came in. Numbers within text count as numbers. */
void listing_print(const struct listing *listing, bool with_header, FILE *out);
void listing_done(struct listing *listing);
