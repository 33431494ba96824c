#include "core/halt.h"

#include "base/str.h"
#include "core/state.h"

void halt_core(struct core *core, const char *reason, int64_t now_ms)
{
    core->is_halted = true;
    effects_done(&core->effects);
    vec_each (node, &core->nodes) {
        struct node_verdict *verdict = &(*node)->verdict;

        verdict->drained = true;
        if (!verdict->reason) {
            verdict->reason = str_copy(reason);
            verdict->reason_ms = now_ms;
        }
        node_recount(core, *node);
    }
}

void halt_follow_nodes(struct core *core, const struct core *other)
{
    vec_each (each, &core->nodes) {
        struct live_node *node = *each;
        const struct live_node *known = node_find(other, node->node.name);

        if (!known || !known->connected)
            continue;
        inventory_done(&node->node.inventory);
        node->node.inventory = inventory_copy(&known->node.inventory);
        node->node.generation = core->generation;
        node->connected = true;
        node_recount(core, node);
    }
}
