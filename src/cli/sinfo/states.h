/* The states of nodes, under sinfo's names. */
#pragma once

#include "base/error.h"
#include "model/node.h"

/* In the order in which sinfo lists them. */
enum node_state {
    NODE_DOWN,
    NODE_COMPLETING,
    NODE_MIXED,
    NODE_ALLOCATED,
    NODE_IDLE,
    NODE_STATE_COUNT,
};

struct node_state_names {
    const char *compact;
    const char *full;
    const char *with_flags;
};

extern const struct node_state_names node_state_names[NODE_STATE_COUNT];

enum node_state node_state_of(const struct node_status *status);

/* Parses "idle,mix" or "down&no_respond" into a set with a bit for each state. */
int node_states_parse(unsigned *states, const char *text, struct error *err);
