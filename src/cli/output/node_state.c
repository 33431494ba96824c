#include "cli/output/node_state.h"

#include "base/str.h"

struct state_names {
    const char *compact;
    const char *full;
    const char *upper;
};

static const struct state_names bases[BASE_COUNT] = {
    [BASE_UNKNOWN] = {"unk", "unknown", "UNKNOWN"},
    [BASE_DOWN] = {"down", "down", "DOWN"},
    [BASE_IDLE] = {"idle", "idle", "IDLE"},
    [BASE_ALLOCATED] = {"alloc", "allocated", "ALLOCATED"},
    [BASE_MIXED] = {"mix", "mixed", "MIXED"},
};

static enum node_base base_of(const struct node_status *status)
{
    int used = bitmap_count(&status->used_cpus);

    if (status->verdict.down)
        return BASE_DOWN;
    if (!used)
        return status->node.spool_id ? BASE_IDLE : BASE_UNKNOWN;
    return used < status->node.inventory.cpus ? BASE_MIXED : BASE_ALLOCATED;
}

struct node_state node_state_of(const struct node_status *status)
{
    /* With no verdict against it, a node that responds is held up only by steps of no job. */
    bool ending_strays = status->responding && status->down_reason && !status->verdict.reason;

    return (struct node_state){
        base_of(status),     status->verdict.drained, status->completing || ending_strays,
        !status->responding, status->reserved,        status->in_maintenance};
}

bool node_state_is_busy(struct node_state state)
{
    return state.base == BASE_ALLOCATED || state.base == BASE_MIXED ||
           (state.completing && state.base != BASE_DOWN);
}

bool node_state_is_closed(struct node_state state)
{
    return state.base == BASE_DOWN || state.drain;
}

int64_t node_state_rank(struct node_state state)
{
    return (state.in_maintenance * 16 + state.reserved * 8 + state.silent * 4 +
            state.completing * 2 + state.drain) *
               BASE_COUNT +
           (int)state.base;
}

char *node_state_with_flags(struct node_state state)
{
    return str_format("%s%s%s%s%s%s", bases[state.base].upper,
                      state.completing ? "+COMPLETING" : "", state.drain ? "+DRAIN" : "",
                      state.in_maintenance ? "+MAINTENANCE" : "", state.reserved ? "+RESERVED" : "",
                      state.silent ? "+NOT_RESPONDING" : "");
}

static struct state_names names_of(struct node_state state)
{
    if (state.drain && node_state_is_busy(state))
        return (struct state_names){"drng", "draining"};
    if (state.drain)
        return (struct state_names){"drain", "drained"};
    if (state.completing && state.base != BASE_DOWN)
        return (struct state_names){"comp", "completing"};
    if (state.base == BASE_IDLE && state.in_maintenance)
        return (struct state_names){"maint", "maint"};
    if (state.base == BASE_IDLE && state.reserved)
        return (struct state_names){"resv", "reserved"};
    return bases[state.base];
}

char *node_state_word(struct node_state state, bool compact)
{
    struct state_names names = names_of(state);

    return str_format("%s%s", compact ? names.compact : names.full, state.silent ? "*" : "");
}
