#include "model/state.h"

#include <assert.h>

#define TO(state) (1U << STATE_##state)
#define TO_AN_END                                                                   \
    (TO(COMPLETED) | TO(FAILED) | TO(CANCELLED) | TO(TIMEOUT) | TO(OUT_OF_MEMORY) | \
     TO(NODE_FAIL) | TO(PREEMPTED) | TO(DEADLINE) | TO(REQUEUED))

// clang-format off
#define STATES(X) \
    /* name          code   may move to */ \
    X(PENDING,       "PD",  TO(RUNNING) | TO(CANCELLED) | TO(DEADLINE)) \
    X(RUNNING,       "R",   TO(SUSPENDED) | TO(COMPLETING) | TO_AN_END) \
    X(SUSPENDED,     "S",   TO(RUNNING)) \
    X(COMPLETING,    "CG",  TO(PENDING) | TO_AN_END) \
    X(COMPLETED,     "CD",  TO(PENDING)) /* by `scontrol requeue` */ \
    X(FAILED,        "F",   TO(PENDING)) \
    X(CANCELLED,     "CA",  TO(PENDING)) \
    X(TIMEOUT,       "TO",  TO(PENDING)) \
    X(OUT_OF_MEMORY, "OOM", TO(PENDING)) \
    X(NODE_FAIL,     "NF",  TO(PENDING)) \
    X(PREEMPTED,     "PR",  TO(PENDING)) \
    X(DEADLINE,      "DL",  TO(PENDING)) \
    X(REQUEUED,      "RQ",  0)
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
    [REASON_DEPENDENCY] = "Dependency",
    [REASON_DEPENDENCY_NEVER] = "DependencyNeverSatisfied",
    [REASON_BEGIN_TIME] = "BeginTime",
    [REASON_ARRAY_LIMIT] = "JobArrayTaskLimit",
    [REASON_REQUEUED_HELD] = "job requeued in held state",
    [REASON_RAISED_SIGNAL] = "RaisedSignal",
    [REASON_LIMIT] = "AccountingPolicy",
    [REASON_INVALID_ACCOUNT] = "InvalidAccount",
    [REASON_INVALID_QOS] = "InvalidQOS",
    [REASON_RESERVATION] = "Reservation",
    [REASON_RESERVATION_GONE] = "ReservationDeleted",
    [REASON_RESERVED] = "ReqNodeNotAvail, May be reserved for other job",
    [REASON_MAINTENANCE] = "ReqNodeNotAvail, Reserved for maintenance",
    [REASON_DEADLINE] = "DeadLine",
    NULL,
};

const char *state_code(enum state state)
{
    return states[state].code;
}

bool state_is_final(enum state state)
{
    return TO_AN_END & (1U << state);
}

void state_move(enum state *state, enum state to)
{
    assert(states[*state].moves & (1U << to));
    *state = to;
}
