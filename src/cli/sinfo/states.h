/* Choosing nodes by their state, as -t does. */
#pragma once

#include "base/error.h"
#include "model/node.h"

/* A zeroed one chooses every node. */
struct node_states {
    unsigned traits;
    bool needs_all;
};

/* Those that take no jobs or have GPUs out, for a reason that -R can show. */
extern const struct node_states node_states_with_reason;

/* Parses "idle,mix" or "down&no_respond". */
int node_states_parse(struct node_states *states, const char *text, struct error *err);
bool node_states_match(struct node_states states, const struct node_status *status);
