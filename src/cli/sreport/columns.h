/* sreport's columns. */
#pragma once

#include "cli/output/column.h"
#include "cli/sreport/reports.h"

/* What -t chooses. */
struct time_unit {
    const char *name;
    const char *title;
    int64_t ms; /* 0: only the percentage */
    bool with_percentage;
};

/* The one that `text` abbreviates, or NULL. */
const struct time_unit *time_unit_find(const char *text);

/* A row's item: one resource of one line. */
struct report_cell {
    const struct report_line *line;
    const char *tres;
    double capacity_ms; /* what the cluster has of it, times the period's length */
    const struct time_unit *unit;
    bool tree;
};

extern const struct column sreport_columns[];
