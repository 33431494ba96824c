/* The rows of the book that a clause is about. */
#pragma once

#include "cli/sacctmgr/clause.h"
#include "model/book.h"

/* The book, and whose it is. */
struct holding {
    struct book book;
    const char *cluster;
    const char *controller_host;
};

static inline void holding_done(struct holding *holding)
{
    book_done(&holding->book);
}

/* It has the parts that apply to it, which last until something is added to the book. */
struct entry {
    const struct holding *holding;
    const struct clause *clause;
    const char *name;
    struct association *association;
    struct association *account; /* that association, or the one that its user is in */
    struct user *user;
    struct qos *qos;
    int depth; /* below the root */
};

struct entries {
    VEC_OF(struct entry);
};

/* Every association: each account is followed by its users, and then by the accounts below it. */
struct entries entries_of_tree(const struct holding *holding, const struct clause *clause);
/*
 * Those that meet the clause's conditions, each of which is a column and its possible values. An
 * account or user has one for each of its associations.
 */
int entries_choose(struct entries *chosen, const struct holding *holding,
                   const struct clause *clause, struct error *err);
/* Whether it is the first of its name. */
bool entries_is_first(const struct entries *entries, const struct entry *entry);
void entries_done(struct entries *entries);
