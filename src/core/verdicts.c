/* Taking nodes and single GPUs out of service, and bringing them back. */
#include <errno.h>
#include <inttypes.h>

#include "base/str.h"
#include "core/state.h"

#define NOT_RESPONDING "Not responding"
#define SHORTAGE "Cannot start jobs for now: "
#define INVALID_STATE "Invalid node state specified\n"

enum {
    CAUSE_MAX_BYTES = 4 << 10
};

static void set_reason(struct node_verdict *verdict, const char *reason, int64_t uid,
                       int64_t now_ms)
{
    str_set(&verdict->reason, reason);
    verdict->reason_ms = reason ? now_ms : 0;
    verdict->reason_uid = uid;
    verdict->self_imposed = false;
}

void verdict_close(struct core *core, struct live_node *node, enum node_change change,
                   const char *reason, int64_t uid, int64_t now_ms)
{
    node->verdict.drained |= change == NODE_DRAIN;
    node->verdict.down |= change == NODE_DOWN;
    set_reason(&node->verdict, reason, uid, now_ms);
    core_note(core, "node %s is %s: %s", node->node.name, change == NODE_DOWN ? "down" : "drained",
              reason);
    core_save_node(core, node);
    core->walk_is_stale = true;
}

/* As in Slurm, a hook that fails drains its node. */
static char *reason_to_drain(const struct step_key *key, const struct step_end *end)
{
    if (step_is_hook(key) && end->state == STATE_FAILED)
        return str_format("%s error in job %" PRId64 ": %s",
                          key->id == STEP_PROLOG ? "Prolog" : "Epilog", key->job_id,
                          end->failure ?: "it was cut short");
    return end->drains
               ? str_format("Cannot start job %" PRId64 ": %s", key->job_id, end->failure ?: "")
               : NULL;
}

void verdict_on_step_end(struct core *core, struct live_node *node, const struct step_key *key,
                         const struct step_end *end, int64_t now_ms)
{
    AUTO_FREE char *why = reason_to_drain(key, end);

    if (why)
        verdict_close(core, node, NODE_DRAIN, why, 0, now_ms);
}

static void reopen(struct core *core, struct live_node *node, bool undrain, bool raise)
{
    node->verdict.drained &= !undrain;
    node->verdict.down &= !raise;
    if (!node->verdict.drained && !node->verdict.down)
        set_reason(&node->verdict, NULL, 0, 0);
    core->walk_is_stale = true;
}

void core_node_shortage(struct core *core, const char *name, const char *cause, int64_t now_ms)
{
    struct live_node *node = node_find(core, name);

    if (node && cause && !node->verdict.reason) {
        AUTO_FREE char *reason = str_format(SHORTAGE "%.*s", CAUSE_MAX_BYTES, cause);

        verdict_close(core, node, NODE_DRAIN, reason, 0, now_ms);
    } else if (node && !cause && str_after(node->verdict.reason ?: "", SHORTAGE)) {
        reopen(core, node, true, false);
        core_note(core, "node %s can start jobs again", name);
        core_save_node(core, node);
    }
}

void verdict_on_return(struct core *core, struct live_node *node, bool new_agent, bool rebooted,
                       int64_t now_ms)
{
    int64_t policy = core->config.settings.return_to_service;
    bool was_silent = str_equal(node->verdict.reason, NOT_RESPONDING);

    if (rebooted && policy != RETURN_UNSAID && policy < 2 && !node->verdict.drained &&
        (was_silent || !node->verdict.down))
        verdict_close(core, node, NODE_DOWN, "Node unexpectedly rebooted", 0, now_ms);
    else if (was_silent ? policy != 0 : policy == 2 && new_agent && !node->config.down)
        reopen(core, node, false, true);
}

static void take_jobs_off(struct core *core, struct live_node *node, const char *why,
                          int64_t now_ms)
{
    node->given_up = !node->connected;
    for (size_t i = node->jobs.count; i > 0; i--) /* backwards, as each may leave at once */
        job_lose_node(core, node->jobs.items[i - 1], node, why, now_ms);
}

static int64_t judge_silence(struct core *core, struct live_node *node, int64_t now_ms)
{
    int64_t timeout_ms = core->config.settings.node_timeout_ms;

    if (!timeout_ms || node->connected || !node->node.spool_id || node->given_up)
        return 0;
    if (now_ms < node->silent_ms + timeout_ms)
        return node->silent_ms + timeout_ms;
    if (!node->verdict.down && !node->verdict.drained)
        verdict_close(core, node, NODE_DOWN, NOT_RESPONDING, 0, now_ms);
    /* A lone node's jobs need no agent, and have nowhere else to go. */
    if (core->nodes.count > 1) {
        AUTO_FREE char *why = str_format("%s did not respond for SlurmdTimeout", node->node.name);

        take_jobs_off(core, node, why, now_ms);
    }
    return 0;
}

int64_t verdicts_tick(struct core *core, int64_t now_ms)
{
    if (!core->silence_due_ms || now_ms < core->silence_due_ms)
        return core->silence_due_ms;
    core->silence_due_ms = 0;
    vec_each (node, &core->nodes)
        core->silence_due_ms = sooner(core->silence_due_ms, judge_silence(core, *node, now_ms));
    return core->silence_due_ms;
}

/* An address or a file is a whole card's, and so means each of its slices. */
static bool is_called(const struct gpu_list *gpus, const struct gpu *gpu, const char *name)
{
    int64_t index;

    if (str_to_int(name, 0, BITMAP_LIMIT, &index))
        return gpu - gpus->items == index;
    return str_equal(gpu->uuid, name) || str_equal(gpu->file, name) ||
           (gpu->pci && strcasecmp(gpu->pci, name) == 0);
}

static const struct gpu *find_gpu(const struct gpu_list *gpus, const char *name)
{
    vec_each (gpu, gpus)
        if (is_called(gpus, gpu, name))
            return gpu;
    return NULL;
}

static void update_gpu(struct core *core, struct live_node *node, const struct gpu *gpu,
                       const struct node_update *update)
{
    const struct gpu_list *gpus = &node->node.inventory.gpus;
    struct granted_gpu identity = grant_name_gpu(gpu);

    for (size_t i = node->verdict.drained_gpus.count; i > 0; i--) {
        struct gpu_drain *drain = &node->verdict.drained_gpus.items[i - 1];

        if (grant_find_gpu(&drain->gpu, gpus) == gpu - gpus->items) {
            gpu_drain_done(drain);
            vec_remove(&node->verdict.drained_gpus, i - 1);
        }
    }
    if (update->change == NODE_DRAIN)
        *vec_push(&node->verdict.drained_gpus) =
            gpu_drain_copy(&(struct gpu_drain){identity, update->reason});
    if (update->change == NODE_RESUME)
        *vec_push(&core->effects) = (struct effect){EFFECT_RESUME_GPU, str_copy(node->node.name),
                                                    .text = str_copy(gpu->uuid)};
}

static void update_state(struct core *core, struct live_node *node,
                         const struct node_update *update, int64_t uid, int64_t now_ms)
{
    switch (update->change) {
    case NODE_AS_IS:
        if (update->reason && node->verdict.reason)
            set_reason(&node->verdict, update->reason, uid, now_ms);
        break;
    case NODE_DOWN:
        take_jobs_off(core, node, "an admin set its node down", now_ms);
        /* fall through */
    case NODE_DRAIN:
        verdict_close(core, node, update->change, update->reason, uid, now_ms);
        break;
    case NODE_UNDRAIN:
    case NODE_RESUME:
        reopen(core, node, true, update->change == NODE_RESUME);
        node->silent_ms = node->connected ? node->silent_ms : now_ms;
        node->given_up = false;
        break;
    }
}

static void update_gres(struct node_config *config, const struct gres_specs *wanted)
{
    vec_each (spec, wanted) {
        for (size_t i = config->gres.count; i > 0; i--) {
            if (str_equal(config->gres.items[i - 1].name, spec->name)) {
                gres_spec_done(&config->gres.items[i - 1]);
                vec_remove(&config->gres, i - 1);
            }
        }
    }
    vec_each (spec, wanted)
        if (spec->count > 0)
            *vec_push(&config->gres) = gres_spec_copy(spec);
    config->where = config->where ?: str_copy("scontrol update");
}

static void update_config(struct core *core, struct live_node *node,
                          const struct node_update *update, int64_t now_ms)
{
    if (update->sets_features) {
        strv_done(&node->config.features);
        strv_add_all(&node->config.features, update->features.items);
    }
    if (update->sets_weight)
        node->config.weight = update->weight;
    if (update->sets_gres) {
        update_gres(&node->config, &update->gres);
        configure_expected(core, node);
        core_new_generation(core, now_ms);
    }
}

static int check_gpu_update(const struct live_node *node, const struct node_update *update,
                            struct error *err)
{
    const struct gpu *gpu = find_gpu(&node->node.inventory.gpus, update->gpu);

    if (update->change == NODE_AS_IS || update->change == NODE_DOWN)
        return error_set(err, EINVAL, INVALID_STATE "a GPU takes State=DRAIN, UNDRAIN or RESUME");
    if (!gpu || !(gpu->uuid || gpu->file))
        return error_set(
            err, ENOENT,
            "Invalid GPU specified\n%s has found no GPU '%s'; give its index, UUID, PCI "
            "address or device file",
            node->node.name, update->gpu);
    if (update->change == NODE_RESUME && !node->connected && gpu->failed)
        return error_set(err, EHOSTUNREACH,
                         INVALID_STATE "the agent of %s has to be running for that",
                         node->node.name);
    return 0;
}

static int check_update(const struct core *core, const struct node_update *update,
                        struct error *err)
{
    if ((update->change == NODE_DRAIN || update->change == NODE_DOWN) &&
        !(update->reason && *update->reason))
        return error_set(
            err, EINVAL,
            "You must specify a reason when DOWNING or DRAINING a node. Request denied");
    vec_each (spec, &update->gres)
        if (!spec->name || !strv_contains(&core->config.settings.gres_types, spec->name))
            return error_set(err, EINVAL, INVALID_GRES "'%s' is not in GresTypes",
                             spec->name ?: "");
    vec_each (name, &update->nodes) {
        const struct live_node *node = node_find(core, *name);

        if (!node)
            return error_set(err, ENOENT, "Invalid node name specified\nthere is no node '%s'",
                             *name);
        if (update->gpu && check_gpu_update(node, update, err) < 0)
            return -1;
    }
    return 0;
}

int core_update_nodes(struct core *core, struct caller caller, const struct node_update *update,
                      int64_t now_ms, struct error *err)
{
    if (core_check_admin(core, caller, err) < 0 || check_update(core, update, err) < 0)
        return -1;
    vec_each (name, &update->nodes) {
        struct live_node *node = node_find(core, *name);

        vec_each (gpu, &node->node.inventory.gpus)
            if (update->gpu && is_called(&node->node.inventory.gpus, gpu, update->gpu))
                update_gpu(core, node, gpu, update);
        if (!update->gpu)
            update_state(core, node, update, caller.uid, now_ms);
        update_config(core, node, update, now_ms);
        node_recount(core, node);
        core_save_node(core, node);
    }
    if (update->sets_weight || update->sets_features)
        partitions_list_nodes(core);
    core->silence_due_ms = now_ms;
    return 0;
}
