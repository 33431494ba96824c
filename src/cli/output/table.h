/* The tables of squeue and sinfo, laid out by their -o or -O. */
#pragma once

#include "base/buf.h"
#include "cli/output/column.h"

struct table_field {
    const struct column *column; /* NULL if there is only the suffix */
    int width;                   /* cut or padded to this; 0 leaves it as it is */
    bool right;
    char *suffix;
};

struct table {
    VEC(struct table_field) fields;
    bool has_bars;       /* between its fields, so that no cell may have one */
    struct strv unknown; /* the letters or names that no column has */
};

/* From "PREFIX%[.][WIDTH]LETTER[SUFFIX]...". An unknown field stays as text. */
struct table table_from_letters(const struct column *columns, const char *format);
/* From "NAME[:[.][WIDTH][SUFFIX]],...". An unknown field is empty. */
struct table table_from_names(const struct column *columns, const char *format);
/* Fails if its widths together are over TABLE_LINE_MAX_BYTES. */
int table_check(const struct table *table, struct error *err);
void table_done(struct table *table);

bool table_has(const struct table *table, const struct column *column);

/* With no row, the header. */
void table_add_line(const struct table *table, const struct row *row, struct buf *out);
