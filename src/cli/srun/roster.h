/* Which of a step's tasks have ended and how, and telling the user so. */
#pragma once

#include "cli/srun/parts.h"

struct roster_entry {
    size_t part;
    bool has_ended;
    struct exit_status exit;
};

struct roster {
    const struct parts *parts;
    VEC(struct roster_entry) tasks; /* by rank */
    int64_t ended;
    struct ints untold; /* ranks that have failed */
};

struct roster roster_new(const struct parts *parts);
void roster_done(struct roster *roster);

/* NULL if there is no such rank. */
struct roster_entry *roster_find(const struct roster *roster, int64_t rank);
void roster_note_end(struct roster *roster, const struct task_report *report);

/* Those since the last call. Tasks that failed alike on one node share a line. */
void roster_tell_failures(struct roster *roster);
void roster_tell_status(const struct roster *roster);
