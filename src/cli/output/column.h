/* Columns. A command has one array of them, which serves all its formats and its sorting. */
#pragma once

#include "cli/output/row.h"

/* How a column's number is printed. */
enum column_style {
    AS_NUMBER,
    AS_GIVEN, /* 0 is unset */
    AS_STAMP, /* milliseconds since the epoch; 0 is unset */
    AS_SPAN,  /* seconds, as "5:00" */
    AS_CLOCK, /* seconds, as "00:05:00" */
    AS_MIB,
};

/* In sinfo: whether nodes that differ in a column can share a line. */
enum column_merge {
    MERGE_NEVER,
    MERGE_RANGE, /* it shows the least, unless -e keeps them apart */
    MERGE_SUM,
};

/* An array of columns ends with one that has no header. */
struct column {
    const char *name; /* for -O, or NULL */
    char letter;      /* for -o and -S, or 0 */
    const char *header;
    char *(*text)(const struct row *row);     /* NULL is unset */
    int64_t (*number)(const struct row *row); /* beside `text`, it only gives the order */
    enum column_style style;
    const char *unset; /* what stands for no value; with neither function, the whole column */
    const char *reads; /* in squeue: the job's members that it needs, with blanks */
    enum column_merge merge;
    bool keeps_bars; /* they are a checked expression's, and are printed as Slurm does */
    bool only_sorts; /* no format can have it */
    int width;       /* in sacct: the default, negative to align left */
};

/* Both give NULL if there is none. The case of a name does not matter. */
const struct column *column_by_letter(const struct column *columns, char letter);
const struct column *column_by_name(const struct column *columns, const char *name);

/* The row's value, or NULL if it is unset. */
char *column_value(const struct column *column, const struct row *row);
/* What to print: the value made printable, or else `unset`. */
char *column_text(const struct column *column, const struct row *row);

/*
 * Puts `?` for what would pass for `delimiter` in a cell. One that ordinary values are written
 * with, such as a comma, is left alone.
 */
void column_hide_delimiter(char *text, size_t length, const char *delimiter);

/* Makes a value of one of Berth's explanations, whose lines are a cause and a fix. Keeps NULL. */
char *column_join_lines(const char *text);
