/* Corrections in the terms of Slurm's files. Each adds to a finding's edits, and keeps the layout.
 */
#pragma once

#include "doctor/site.h"

struct fix {
    struct site *site;
    struct edits *edits;
};

static inline struct fix fix_for(struct site *site, struct diagnosis *diagnosis)
{
    return (struct fix){site, &diagnosis->edits};
}

void fix_value(struct fix fix, const struct pair *pair, const char *value);
/* Replaces the key and the value together. */
void fix_pair(struct fix fix, const struct pair *pair, const char *key, const char *value);
/* Replaces one of the items between a value's commas. */
void fix_item(struct fix fix, const struct pair *pair, const char *item, const char *replacement);
/* Changes the statement's pair of this key, or gives it one. */
void fix_set(struct fix fix, const struct statement *statement, const char *key, const char *value);
/* The same for a key that holds for a whole file. The file need not exist. */
void fix_set_in(struct fix fix, enum site_file file, const char *key, const char *value);
/* Adds a word to the list that such a key has. */
void fix_add_word(struct fix fix, const char *key, const char *word);
void fix_append(struct fix fix, enum site_file file, const char *line);
/* Puts "key=value " before the statement's first pair. */
void fix_prepend(struct fix fix, const struct statement *statement, const char *key,
                 const char *value);
void fix_remove(struct fix fix, const struct statement *statement, const struct pair *pair);
void fix_remove_statement(struct fix fix, const struct statement *statement);
