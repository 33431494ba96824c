/* A line, with the lines that continue it, as Key=value pairs. */
#pragma once

#include "base/buf.h"
#include "conf/report.h"

struct pair {
    char *key;
    char *value; /* without its quotes */
    struct origin at;
};

/* Never empty. */
struct statement {
    VEC_OF(struct pair);
};

struct statements {
    VEC_OF(struct statement);
};

/* The same before it is split, with no comments or escapes left. */
struct joined_line {
    struct buf text;
    struct origin at;
    struct ints breaks; /* where in the text each further line starts */
};

/* Adds the pairs before the first mistake, if there are any. */
void statements_add(struct statements *statements, const struct joined_line *line,
                    struct report *report);
/* The last pair with this key, or NULL. */
const struct pair *statement_find(const struct statement *statement, const char *key);
const struct pair *statements_find(const struct statements *statements, const char *key);
/* As it could be written: with quotes and escapes where they are needed. */
char *pair_format(const char *key, const char *value);

void statements_done(struct statements *statements);
void joined_line_done(struct joined_line *line);
