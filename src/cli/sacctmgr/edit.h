/* A change to the book: it is fetched, changed here, confirmed, and sent back whole. */
#pragma once

#include "base/buf.h"
#include "cli/sacctmgr/entries.h"
#include "cli/sacctmgr/verbs.h"

/* What a change counts on, and the configuration may not provide. */
enum reliance {
    RELIES_ON_LIMITS,
    RELIES_ON_QOS,
    RELIES_ON_PREEMPTION,
    RELIES_ON_SHARES,
    RELIES_ON_QOS_PRIORITY,
};

struct edit {
    struct holding holding;
    struct buf summary; /* of what is changed; empty if nothing is */
    VEC(struct usage_reset) resets;
    struct bitmap reliances;
    struct strv limited; /* the resources that limits have been set on */
    struct strv warnings;
};

/* It may be called again, on a newer book, if someone else has changed that meanwhile. */
typedef int edit_fn(struct edit *edit, const void *order, struct error *err);

/* Returns the exit status. `nothing` is printed if there is nothing to change. */
int edit_run(struct sacctmgr *sacctmgr, edit_fn *change, const void *order, const char *nothing);

/* Each gives the row, which it makes if there is none. */
struct entry edit_account(struct edit *edit, const char *name);
struct entry edit_user(struct edit *edit, const char *name, int64_t uid, const char *account);
struct entry edit_qos(struct edit *edit, const char *name);

/* Adds a line about the entry to the summary. */
void edit_note(struct edit *edit, const struct entry *entry);
