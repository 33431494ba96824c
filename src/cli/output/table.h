/* The tables of squeue and sinfo, laid out by their -o or -O. */
#pragma once

#include "cli/output/column.h"

enum {
    TABLE_WIDTH_MAX = 1 << 16
};

struct table_field {
    const struct column *column; /* NULL if there is only the suffix */
    int width;                   /* cut or padded to this; 0 leaves it as it is */
    bool right;
    char *suffix;
};

struct table {
    VEC(struct table_field) fields;
    struct strv unknown; /* the letters or names that no column has */
};

/* From "PREFIX%[.][WIDTH]LETTER[SUFFIX]...". An unknown field stays as text. */
struct table table_from_letters(const struct column *columns, const char *format);
/* From "NAME[:[.][WIDTH][SUFFIX]],...". An unknown field is empty. */
struct table table_from_names(const struct column *columns, const char *format);
void table_done(struct table *table);

bool table_has(const struct table *table, const struct column *column);

void table_print(const struct table *table, const struct rows *rows, bool with_header);
/* The line with the time that -l puts above a table. */
void table_print_date(const struct view *view);
