/* The states of jobs and steps, under Slurm's names, and the legal moves between them. */
#pragma once

#include "base/mem.h"

enum state {
    STATE_PENDING,
    STATE_RUNNING,
    STATE_SUSPENDED,
    STATE_COMPLETING, /* its outcome is settled, but some of its processes are left */
    STATE_COMPLETED,
    STATE_FAILED,
    STATE_CANCELLED,
    STATE_TIMEOUT,
    STATE_OUT_OF_MEMORY,
    STATE_NODE_FAIL,
    STATE_PREEMPTED,
    STATE_DEADLINE,
    STATE_REQUEUED, /* only of a step or an earlier attempt: the job was to run again */
    STATE_COUNT,
};

/* "PENDING" and so on, by state; NULL-terminated. */
extern const char *const state_names[];

/* "PD" and so on. */
const char *state_code(enum state state);
bool state_is_final(enum state state);
/* Makes the move, and aborts if it is not a legal one. */
void state_move(enum state *state, enum state to);

/* Why a job waits, or why it ended as it did. */
enum reason {
    REASON_NONE,
    REASON_PRIORITY,
    REASON_RESOURCES,
    REASON_NODE_UNAVAILABLE,
    REASON_HELD_BY_USER,
    REASON_HELD_BY_ADMIN,
    REASON_NON_ZERO_EXIT,
    REASON_LAUNCH_FAILURE,
    REASON_TIME_LIMIT,
    REASON_OUT_OF_MEMORY,
    REASON_NODE_DOWN,
    REASON_BAD_CONSTRAINTS,
    REASON_PARTITION_GONE,
    REASON_PARTITION_DOWN,
    REASON_PARTITION_INACTIVE,
    REASON_PARTITION_TIME_LIMIT,
    REASON_PARTITION_NODE_LIMIT,
    REASON_PROLOG,
    REASON_DEPENDENCY,
    REASON_DEPENDENCY_NEVER,
    REASON_BEGIN_TIME,
    REASON_ARRAY_LIMIT,
    REASON_REQUEUED_HELD,
    REASON_RAISED_SIGNAL,
    REASON_LIMIT, /* the job's `limit_code` has the code */
    REASON_INVALID_ACCOUNT,
    REASON_INVALID_QOS,
    REASON_RESERVATION,
    REASON_RESERVATION_GONE,
    REASON_RESERVED,
    REASON_MAINTENANCE,
    REASON_DEADLINE,
};

/* Slurm's reason codes, by reason; NULL-terminated. */
extern const char *const reason_names[];
