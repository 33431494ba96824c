/* sacct's table: fixed columns under a ruled header, or delimited fields. */
#pragma once

#include "base/error.h"
#include "cli/output/column.h"

struct report_field {
    const struct column *column;
    int width; /* negative to align left */
};

struct report {
    VEC(struct report_field) fields;
    const char *delimiter; /* NULL for fixed columns */
    bool delimit_last;
};

/* Adds the fields of "NAME[%WIDTH],...". A name may be cut short. */
int report_add_fields(struct report *report, const char *list, struct error *err);
bool report_has(const struct report *report, const char *name);
void report_done(struct report *report);

void report_print_header(const struct report *report);
void report_print_row(const struct report *report, const struct row *row);
/* For --helpformat. */
void report_print_field_names(void);
