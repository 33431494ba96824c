/* The kinds of value that keys take. */
#pragma once

#include "base/error.h"

struct value_type {
    const char *syntax; /* completes "write ..."; NULL to list the `words` */
    bool (*read)(const struct value_type *type, void *field, const char *text);
    /* As `scontrol show config` has it. Without this, a value is listed as it was written. */
    char *(*show)(const struct value_type *type, const void *field);
    const char *const *words; /* if set, the value is made of these, with commas between */
    bool is_list;             /* and may have more than one */
    int64_t min, max;
    const char *zero; /* how a number that is 0 is shown */
};

/* Into an int64_t. */
extern const struct value_type value_count, value_positive, value_cpus, value_limit, value_mib,
    value_mib_limit, value_seconds_in_ms, value_minutes, value_percent, value_gres_count;
/* Into a bool, which value_no sets for "no". */
extern const struct value_type value_yes, value_no;
/* Into a char *, which is NULL for an empty value. */
extern const struct value_type value_text, value_path;
/* Into a struct strv, which value_paths adds to and value_list replaces. */
extern const struct value_type value_list, value_paths;

/* The error's text is the fix. */
int value_read(const struct value_type *type, void *field, const char *text, struct error *err);
char *value_syntax(const struct value_type *type);

/* Parts for the types that only one table has. */
bool value_read_number(const struct value_type *type, void *field, const char *text);
char *value_show_number(const struct value_type *type, const void *field);
char *value_show_text(const struct value_type *type, const void *field);
char *value_show_list(const struct value_type *type, const void *field);
/* Into an enum whose names are the type's `words`. */
bool value_read_enum(const struct value_type *type, void *field, const char *text);
/* Whether one of the items between commas is `word`. */
bool value_has(const char *text, const char *word);
