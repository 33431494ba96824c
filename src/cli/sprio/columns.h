/* sprio's columns. */
#pragma once

#include "cli/output/column.h"

/* A row's item. */
struct priority_line {
    const struct job_standing *job; /* NULL in the line of weights */
    const struct factors *weights;
};

extern const struct column sprio_columns[];
