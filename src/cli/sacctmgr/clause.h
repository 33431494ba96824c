/* The words that follow a verb of sacctmgr's: ENTITY [NAMES] [where KEY=...] [set KEY=...]. */
#pragma once

#include "base/error.h"
#include "cli/term.h"

enum entity {
    ENTITY_ACCOUNT,
    ENTITY_ASSOCIATION,
    ENTITY_CLUSTER,
    ENTITY_QOS,
    ENTITY_TRES,
    ENTITY_USER,
};

/* "account" and so on; NULL-terminated. */
extern const char *const entity_names[];

struct clause {
    enum entity entity;
    struct strv names;
    struct terms conditions;
    struct terms settings;
    char *format; /* or NULL */
    bool with_associations;
    bool with_subaccounts;
    bool without_inherited; /* WOPLimits */
    bool tree;
};

/* With `adds`, each KEY=VALUE is a setting; otherwise only those after `set` are. */
int clause_parse(struct clause *clause, char *const *args, bool adds, struct error *err);
void clause_done(struct clause *clause);
