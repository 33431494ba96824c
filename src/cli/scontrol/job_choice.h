/* The jobs that a changing command is for. */
#pragma once

#include "cli/scontrol/words.h"

/* Ids as the user wrote them, since a refusal repeats them so. */
struct job_choice {
    struct strv ids;
};

/* Adds the ids of the records that pass the filter. Prints its own error, and returns the status.
 */
int job_choice_add_matching(struct job_choice *choice, struct scontrol *scontrol,
                            const struct job_filter *filter);
void job_choice_done(struct job_choice *choice);

/*
 * Sends `request` for each job in turn, with its member `ref` naming it. A job that is refused does
 * not stop the others. Returns the exit status.
 */
int job_choice_send(const struct job_choice *choice, struct scontrol *scontrol,
                    enum message_type type, const void *request, struct job_ref *ref);
