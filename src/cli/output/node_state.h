/* A node's state as Slurm has it: a base, and flags. */
#pragma once

#include "model/node.h"

/* Slurm sorts by the sum of these, so their order matters. */
enum node_base {
    BASE_UNKNOWN, /* it has never registered */
    BASE_DOWN,
    BASE_IDLE,
    BASE_ALLOCATED, /* every CPU */
    BASE_MIXED,
    BASE_COUNT,
};

struct node_state {
    enum node_base base;
    bool drain;
    bool completing;
    bool silent;
    bool reserved;
    bool in_maintenance;
};

struct node_state node_state_of(const struct node_status *status);
/* Whether a job has, or is leaving, some of the node. */
bool node_state_is_busy(struct node_state state);
/* Whether it is down or drained. */
bool node_state_is_closed(struct node_state state);
/* sinfo lists the highest first. */
int64_t node_state_rank(struct node_state state);

/* "MIXED+DRAIN+NOT_RESPONDING", or else in one word: "draining*", or "drng*" if `compact`. */
char *node_state_with_flags(struct node_state state);
char *node_state_word(struct node_state state, bool compact);
