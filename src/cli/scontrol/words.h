/* scontrol's words. Each prints its own errors, in Slurm's form, and returns the exit status. */
#pragma once

#include "cli/client.h"
#include "cli/output/row.h"

struct scontrol {
    struct client client;
    struct view view;
    bool one_line;
    bool all; /* hidden partitions too */
};

/* `args` is what follows the word, up to a NULL. */
typedef int word_fn(struct scontrol *scontrol, char *const *args);

/* A table of these ends with one that has no name. */
struct word {
    const char *name;
    word_fn *run; /* NULL: refused by name, as not supported */
    size_t min_args;
    size_t max_args;
};

/* The word that `text` is or uniquely begins, or NULL. A word comes before its longer forms. */
const struct word *word_find(const struct word *words, const char *text);

/* Slurm's scontrol writes most errors with no prefix. Returns 1. */
int scontrol_fail(const char *format, ...) PRINTF_LIKE(1, 2);
/* This one it writes to standard output. Returns 1. */
int scontrol_not_found(const char *entity, const char *name);
/* Fills the view's cluster, or prints the error after `context` and returns -1. */
int scontrol_load_cluster(struct scontrol *scontrol, const char *context);

word_fn scontrol_hold, scontrol_uhold, scontrol_release;
word_fn scontrol_reconfigure, scontrol_update;
word_fn scontrol_show, scontrol_show_config;
word_fn scontrol_show_jobs, scontrol_show_nodes, scontrol_show_partitions;
