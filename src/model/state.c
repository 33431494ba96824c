#include "model/state.h"

#include <assert.h>

#define TO(state) (1U << STATE_##state)
#define TO_AN_END \
    (TO(COMPLETED) | TO(FAILED) | TO(CANCELLED) | TO(TIMEOUT) | TO(OUT_OF_MEMORY) | TO(NODE_FAIL))

// clang-format off
#define STATES(X) \
    /* name          code   may move to */ \
    X(PENDING,       "PD",  TO(RUNNING) | TO(CANCELLED)) \
    X(RUNNING,       "R",   TO(COMPLETING) | TO_AN_END) \
    X(COMPLETING,    "CG",  TO(PENDING) | TO_AN_END) \
    X(COMPLETED,     "CD",  0) \
    X(FAILED,        "F",   0) \
    X(CANCELLED,     "CA",  0) \
    X(TIMEOUT,       "TO",  0) \
    X(OUT_OF_MEMORY, "OOM", 0) \
    X(NODE_FAIL,     "NF",  0)
// clang-format on

#define NAME(name, code, moves) [STATE_##name] = #name,
const char *const state_names[STATE_COUNT + 1] = {STATES(NAME)};

#define ROW(name, code, moves) [STATE_##name] = {code, moves},
static const struct {
    const char *code;
    unsigned moves;
} states[STATE_COUNT] = {STATES(ROW)};

const char *const reason_names[] = {
    [REASON_NONE] = "None",
    [REASON_PRIORITY] = "Priority",
    [REASON_RESOURCES] = "Resources",
    [REASON_NODE_UNAVAILABLE] = "ReqNodeNotAvail",
    [REASON_HELD_BY_USER] = "JobHeldUser",
    [REASON_HELD_BY_ADMIN] = "JobHeldAdmin",
    [REASON_NON_ZERO_EXIT] = "NonZeroExitCode",
    [REASON_LAUNCH_FAILURE] = "JobLaunchFailure",
    [REASON_TIME_LIMIT] = "TimeLimit",
    [REASON_OUT_OF_MEMORY] = "OutOfMemory",
    [REASON_NODE_DOWN] = "NodeDown",
    [REASON_BAD_CONSTRAINTS] = "BadConstraints",
    [REASON_PARTITION_GONE] = "PartitionConfig",
    [REASON_PARTITION_DOWN] = "PartitionDown",
    [REASON_PARTITION_INACTIVE] = "PartitionInactive",
    [REASON_PARTITION_TIME_LIMIT] = "PartitionTimeLimit",
    [REASON_PARTITION_NODE_LIMIT] = "PartitionNodeLimit",
    [REASON_PROLOG] = "Prolog",
    NULL,
};

const char *state_code(enum state state)
{
    return states[state].code;
}

bool state_is_final(enum state state)
{
    return states[state].moves == 0;
}

void state_move(enum state *state, enum state to)
{
    assert(states[*state].moves & (1U << to));
    *state = to;
}
