/*
 * News from nodes. Silence changes nothing about a node's jobs. Each hello is compared with all
 * that the node should be running, so any message before it may have been lost.
 */
#include <errno.h>
#include <signal.h>

#include "base/str.h"
#include "core/state.h"

static struct step *find_started_step(const struct live_job *job, const struct live_node *node,
                                      const struct step_key *key)
{
    struct step *step = job && job->node == node ? step_find(job, key->id) : NULL;

    return step && step_key_equal(&step->key, key) && step->state != STATE_PENDING ? step : NULL;
}

static void apply_end(struct core *core, struct live_node *node, const struct step_report *report,
                      int64_t now_ms)
{
    struct live_job *job = core_find_job(core, report->key.job_id, NULL);
    struct step *step = find_started_step(job, node, &report->key);

    if (step)
        job_step_ended(core, job, step, &report->end, now_ms);
    for (size_t i = 0; i < node->strays.count; i++) {
        if (step_key_equal(&node->strays.items[i], &report->key)) {
            vec_remove(&node->strays, i);
            core->walk_is_stale = true;
        }
    }
}

void core_step_ended(struct core *core, const char *name, const struct step_report *report,
                     int64_t now_ms)
{
    struct live_node *node = node_find(core, name);

    if (node && state_is_final(report->end.state))
        apply_end(core, node, report, now_ms);
}

static bool is_reported(const struct step_reports *reports, const struct step_key *key)
{
    vec_each (report, reports)
        if (step_key_equal(&report->key, key))
            return true;
    return false;
}

/*
 * Sends again what the node may have missed, and lists the steps that are over without its word.
 * If its spool is `intact`, a step that it does not know of was never launched.
 */
static void catch_up(struct core *core, struct live_job *job, const struct step_reports *reports,
                     bool intact, int64_t now_ms, struct step_reports *over)
{
    vec_each (step, &job->steps) {
        bool known = is_reported(reports, &step->key);

        if (step->state == STATE_PENDING)
            continue;
        if (known && step->state == STATE_COMPLETING)
            step_stop(core, job, step, 0, now_ms);
        else if (!known && !intact)
            *vec_push(over) = (struct step_report){
                step->key,
                {STATE_NODE_FAIL, now_ms, .failure = "its node restarted or lost its spool"}};
        else if (!known && step->state == STATE_COMPLETING)
            *vec_push(over) = (struct step_report){step->key, {STATE_CANCELLED, now_ms}};
        else if (!known)
            step_launch(core, job, step);
    }
}

static void kill_strays(struct core *core, struct live_node *node,
                        const struct step_reports *reports)
{
    vec_free(&node->strays);
    vec_each (report, reports) {
        const struct live_job *job = core_find_job(core, report->key.job_id, NULL);

        if (!state_is_final(report->end.state) && !find_started_step(job, node, &report->key)) {
            *vec_push(&node->strays) = report->key;
            step_send(core, node,
                      (struct step_signal){report->key, SIGKILL, .cause = STATE_CANCELLED});
        }
    }
}

static void reconcile(struct core *core, struct live_node *node, const struct step_reports *reports,
                      bool intact, int64_t now_ms)
{
    struct step_reports over = {0};

    kill_strays(core, node, reports);
    vec_each (job, &node->jobs)
        catch_up(core, *job, reports, intact, now_ms, &over);
    vec_each (report, reports)
        core_step_ended(core, node->node.name, report, now_ms);
    vec_each (report, &over)
        apply_end(core, node, report, now_ms);
    vec_free(&over);
}

/*
 * A job's GPU that has failed takes the job with it. One that is only not ready, or gone, does not.
 */
static void evict_from_failed_gpus(struct core *core, struct live_node *node,
                                   const struct gpu_list *gpus, int64_t now_ms)
{
    vec_each (job, &node->jobs) {
        AUTO(bitmap) held = grant_gpu_indexes(&(*job)->job.grant, gpus);

        bitmap_each (index, &held) {
            const struct gpu *gpu = &gpus->items[index];
            AUTO_FREE char *why = gpu->failed ? str_format("the GPU %s of %s failed: %s", gpu->pci ?: gpu->file ?: gpu->uuid, node->node.name, gpu->problem)
                                              : NULL;

            if (why)
                job_evict(core, *job, why, now_ms);
        }
    }
}

/* The same spool under another name is the same machine, as after a change of host name. */
static void absorb_former_self(struct core *core, struct live_node *node, const char *spool_id)
{
    vec_each (each, &core->nodes) {
        struct live_node *former = *each;

        if (former == node || !str_equal(former->node.spool_id, spool_id))
            continue;
        while (former->jobs.count) {
            struct live_job *job = former->jobs.items[0];

            node_remove_job(former, job);
            str_set(&job->job.grant.node, node->node.name);
            node_add_job(node, job);
            core_save_job(core, job);
        }
        str_move(&node->node.spool_id, TAKE(former->node.spool_id));
        str_move(&node->node.boot_id, TAKE(former->node.boot_id));
        former->connected = false;
        if (former->config.where)
            core_save_node(core, former);
        else
            node_drop(core, former);
        return;
    }
}

static int check_description(const struct node *node, struct error *err)
{
    const struct inventory *inventory = &node->inventory;

    if (!node_name_is_valid(node->name) || !node->spool_id || !node->boot_id ||
        inventory->cpus < 1 || inventory->cpus > BITMAP_LIMIT ||
        inventory->gpus.count > BITMAP_LIMIT)
        return error_set(err, EINVAL, "the node's description is incomplete");
    vec_each (gpu, &inventory->gpus)
        if (!gpu->problem && (gpu->failed || !(gpu->uuid || gpu->file)))
            return error_set(err, EINVAL, "one of the node's GPUs cannot be told from the others");
    return 0;
}

int core_node_hello(struct core *core, struct node *description, const struct step_reports *steps,
                    int64_t now_ms, struct error *err)
{
    if (check_description(description, err) < 0)
        return -1;

    struct live_node *node = node_named(core, description->name, now_ms);
    if (!str_equal(node->node.spool_id, description->spool_id)) {
        absorb_former_self(core, node, description->spool_id);
        configure_partition_nodes(core);
    }

    AUTO(node) before = TAKE(node->node);
    bool same_boot = str_equal(before.boot_id, description->boot_id);
    bool new_agent = before.agent_start_ms != description->agent_start_ms;
    node->node = TAKE(*description);
    node->connected = true;
    node->silent_ms = now_ms;
    node_recount(core, node);
    verdict_on_return(core, node, new_agent, before.boot_id && !same_boot, now_ms);
    core_save_node(core, node);
    reconcile(core, node, steps, same_boot && str_equal(before.spool_id, node->node.spool_id),
              now_ms);
    evict_from_failed_gpus(core, node, &node->node.inventory.gpus, now_ms);
    evict_from_failed_gpus(core, node, &node->node.inventory.left_out, now_ms);
    if (node->node.generation != core->generation)
        configure_expected(core, node); /* a newer setup is on its way to it */
    if (new_agent)
        node_check_health(core, node);
    return 0;
}

void core_node_silent(struct core *core, const char *name, int64_t now_ms)
{
    struct live_node *node = node_find(core, name);

    if (node && node->connected) {
        node->connected = false;
        node->silent_ms = now_ms;
        core->walk_is_stale = true;
    }
}
