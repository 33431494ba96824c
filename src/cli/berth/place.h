/* What the commands that manage a cluster share: the options that say which cluster is meant. */
#pragma once

#include "cli/options.h"
#include "os/layout.h"

struct place {
    char *dir; /* --dir, or NULL */
    struct layout layout;
    bool takes_operand; /* set it beforehand to allow one */
    char *operand;
};

/* For a table whose target starts with a `struct place`. */
#define DIR_OPTION                                                                  \
    {                                                                               \
        "dir", 0, "DIR", place_set_dir, "the cluster keeps all of its files in DIR" \
    }
int place_set_dir(void *target, const char *value, struct error *err);

/*
 * Parses a command line, and fills the layout. With `follow_conf` and no
 * --dir, SLURM_CONF selects the cluster. Complains and returns false on failure.
 */
bool place_parse(const struct command_line *line, int argc, char **argv, struct place *place,
                 bool follow_conf);
/* With no --dir, a user who has no cluster of their own gets the system's, as commands do. */
char *place_run_dir(const struct place *place);
void place_done(struct place *place);

/* `text` as one word for a shell. */
char *shell_quote(const char *text);
