/* The table of sacct and its kin: fixed columns under a ruled header, or delimited fields. */
#pragma once

#include "base/error.h"
#include "cli/output/column.h"
#include "cli/setters.h"

struct report_field {
    const struct column *column;
    int width; /* negative to align left */
};

struct sacct_report {
    const struct column *columns; /* that its fields are chosen from */
    VEC(struct report_field) fields;
    const char *delimiter; /* NULL for fixed columns */
    bool delimit_last;
};

/* What -n, -p and -P say. */
struct report_style {
    bool no_header;
    bool delimited;
    bool delimit_last;
};

// clang-format off
/* For a command whose request has a `style`: the setters, and their rows of its options. */
#define REPORT_STYLE_SETTERS(noun) \
    SETTER(noun, no_header, request->style.no_header = true) \
    SETTER(noun, parsable, request->style.delimited = request->style.delimit_last = true) \
    SETTER(noun, parsable2, (request->style.delimited = true, request->style.delimit_last = false))
#define REPORT_STYLE_OPTIONS \
    {"noheader",  'n', NULL, set_no_header, "print no header"}, \
    {"parsable",  'p', NULL, set_parsable,  "end each field with |"}, \
    {"parsable2", 'P', NULL, set_parsable2, "put | between the fields"}
// clang-format on

struct sacct_report sacct_report_new(const struct column *columns,
                                     const struct report_style *style);
/* Prints the header, unless the style has none. */
void sacct_report_open(const struct sacct_report *report, const struct report_style *style);

/* The column that has this name, or else the first whose name starts so. Or NULL. */
const struct column *sacct_report_column(const struct column *columns, const char *name);
/* Adds the fields of "NAME[%WIDTH],...". A name may be cut short. */
int sacct_report_add_fields(struct sacct_report *report, const char *list, struct error *err);
bool sacct_report_has(const struct sacct_report *report, const char *name);
void sacct_report_done(struct sacct_report *report);

void sacct_report_print_header(const struct sacct_report *report);
void sacct_report_print_row(const struct sacct_report *report, const struct row *row);
/* For --helpformat. */
void sacct_report_print_field_names(const struct sacct_report *report);
