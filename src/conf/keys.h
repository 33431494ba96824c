/*
 * The keys of Slurm's files, in one table for each kind of line. Parsing, spelling suggestions,
 * `scontrol show config` and docs/configuration-keys.md all come from these tables.
 */
#pragma once

#include "conf/statement.h"
#include "conf/values.h"
#include "conf/words.h"

enum verdict {
    VERDICT_HONOURED,
    VERDICT_NO_EFFECT,
    VERDICT_UNSUPPORTED,
};

struct key {
    const char *name;
    enum verdict verdict;
    const char *reason;            /* what it does, or why it does not */
    const struct value_type *type; /* NULL if the value is not read into a field */
    size_t offset;                 /* of that field, in the table's record */
    const char *same_as;           /* the key for which this is only another name */

    const char *const *idle;    /* words with which an UNSUPPORTED key asks for nothing */
    const char *const *refused; /* words that make any other key UNSUPPORTED */
    int64_t least;              /* as does a number below this */
    const char *least_of;       /* the option in the value that has that number, if any */
    const char *refusal;        /* and why */
    const char *warning;        /* given whenever the key is used */
    const char *const *quiet;   /* except with these values */

    const char *preset; /* listed if no file gives the key */
    const char *unit;   /* listed after the value */
    bool repeats;       /* each use adds to the last */
    bool is_secret;
};

// clang-format off
#define HONOURED(key, value_type, record, member, ...) \
    {key, VERDICT_HONOURED, .type = &(value_type), .offset = offsetof(struct record, member), \
     .reason = __VA_ARGS__}
/* For a type that reads into the table's whole record, or for none: then the line's code reads it. */
#define HONOURED_BY(key, value_type, ...) {key, VERDICT_HONOURED, .type = (value_type), .reason = __VA_ARGS__}
#define NO_EFFECT(key, ...) {key, VERDICT_NO_EFFECT, __VA_ARGS__}
#define UNSUPPORTED(key, ...) {key, VERDICT_UNSUPPORTED, __VA_ARGS__}
#define SAME_AS(key, other) {key, .same_as = (other)}

#define IDLE_NO WORDS("NO", "0", "false")
#define IDLE_NEVER WORDS("-1", "INFINITE", "UNLIMITED", "NONE")
// clang-format on

struct key_table {
    const char *file;
    const char *head;       /* the key that starts such a line; NULL if any may */
    const struct key *keys; /* up to one with no name */
};

#define keys_each(key, table) for (const struct key *key = (table)->keys; (key)->name; (key)++)

extern const struct key_table cluster_keys, node_keys, down_nodes_keys, node_set_keys,
    partition_keys, frontend_keys, gres_keys, cgroup_keys;
/* All of those; NULL-terminated. */
extern const struct key_table *const key_tables[];

/* Both follow `same_as`, and give NULL for an unknown key. */
const struct key *keys_find(const struct key_table *table, const char *name);
const struct key *keys_find_anywhere(const char *name);
/* The table for a statement of slurm.conf. */
const struct key_table *keys_of_statement(const struct statement *statement);

enum verdict key_verdict(const struct key *key, const char *value);

/*
 * Reads the pairs into the table's record, and reports each that is not right. False on an error.
 */
bool keys_apply(const struct key_table *table, const struct statement *statement, void *record,
                struct report *report);
