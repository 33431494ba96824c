/* sacct's table: fixed columns under a ruled header, or delimited fields. */
#pragma once

#include "base/error.h"
#include "cli/output/column.h"

struct report_field {
    const struct column *column;
    int width; /* negative to align left */
};

struct sacct_report {
    VEC(struct report_field) fields;
    const char *delimiter; /* NULL for fixed columns */
    bool delimit_last;
};

/* Adds the fields of "NAME[%WIDTH],...". A name may be cut short. */
int sacct_report_add_fields(struct sacct_report *report, const char *list, struct error *err);
bool sacct_report_has(const struct sacct_report *report, const char *name);
void sacct_report_done(struct sacct_report *report);

void sacct_report_print_header(const struct sacct_report *report);
void sacct_report_print_row(const struct sacct_report *report, const struct row *row);
/* For --helpformat. */
void sacct_report_print_field_names(void);
