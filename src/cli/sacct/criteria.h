/* The filters that only sacct has. */
#pragma once

#include "base/error.h"
#include "cli/output/row.h"

/* Both ends are included. With a `most` of 0, anything is within them. */
struct bounds {
    int64_t least;
    int64_t most;
};

struct criteria {
    struct bounds nodes;
    struct bounds cpus;
    struct bounds minutes; /* of the time limit; with only the least, it has to be just that */
    struct strv features;  /* it asked for all of them */
    struct strv reasons;
};

/* From "MIN[-MAX]". `what` is for the error. */
int bounds_parse(struct bounds *bounds, const char *text, const char *what, struct error *err);

bool criteria_match(const struct criteria *criteria, const struct row *row);
void criteria_done(struct criteria *criteria);
