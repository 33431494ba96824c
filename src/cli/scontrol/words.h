/* scontrol's words. Each prints its own errors, in Slurm's form, and returns the exit status. */
#pragma once

#include "cli/output/row.h"
#include "cli/output/selection.h"
#include "client/client.h"

struct scontrol {
    struct client client;
    struct view view;
    char *clusters; /* -M, or NULL */
    bool quitting;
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
/* For the end of a refusal: a line with the word that `text` may have meant, or "". */
char *word_suggest(const struct word *words, const char *text);

/* Whether the first `length` bytes of `text` begin `word`, and are `shortest` at least. */
bool word_abbreviates(const char *text, size_t length, const char *word, size_t shortest);

/* Slurm's scontrol writes most errors with no prefix. Returns 1. */
int scontrol_fail(const char *format, ...) PRINTF_LIKE(1, 2);
/* This one it writes to standard output. Returns 1. */
int scontrol_not_found(const char *entity, const char *name);
/* Fills the view's cluster, or prints the error after `context` and returns -1. */
int scontrol_load_cluster(struct scontrol *scontrol, const struct node_query *query,
                          const char *context);
/* Fills the view's page, and tells `selection` what is hidden. Ids that are all unknown fail. */
int scontrol_load_jobs(struct scontrol *scontrol, struct selection *selection, bool with_steps,
                       struct error *err);

/* The value of ReservationName=, which is "" for the bare word. NULL if there is none. */
const char *scontrol_reservation_named(char *const *args);
int scontrol_delete_reservation(struct scontrol *scontrol, const char *name);

word_fn scontrol_hold, scontrol_uhold, scontrol_release;
word_fn scontrol_requeue, scontrol_requeuehold, scontrol_suspend, scontrol_resume;
word_fn scontrol_delete, scontrol_reconfigure, scontrol_update, scontrol_update_job;
word_fn scontrol_create, scontrol_update_reservation, scontrol_show_reservations;
word_fn scontrol_wait_job, scontrol_write;
word_fn scontrol_show, scontrol_show_config;
word_fn scontrol_show_jobs, scontrol_show_nodes, scontrol_show_partitions, scontrol_show_steps;
