/*
 * News from nodes. Silence changes nothing about a node's jobs. Each hello is compared with all
 * that the node should be running, so any message before it may have been lost.
 */
#include <errno.h>
#include <signal.h>

#include "base/str.h"
#include "core/state.h"

#define RESTARTED "its node restarted or lost its spool"
#define FORGOTTEN "the state was restored from a backup that is older than its end"

/* What a node says ends up in answers to everyone, and must not make them too large to send. */
enum {
    DESCRIPTION_MAX_BYTES = 1 << 20,
    FAILURE_MAX_BYTES = 4 << 10,
};

static struct step *find_started_step(const struct live_job *job, const struct live_node *node,
                                      const struct step_key *key)
{
    struct step *step = job ? step_find(job, key->id) : NULL;

    return step && step_key_equal(&step->key, key) && step_index_on(step, node) >= 0 ? step : NULL;
}

static int64_t age_ms(const struct step_report *report)
{
    return report->told_ms > report->end.at_ms && report->end.at_ms > 0
               ? report->told_ms - report->end.at_ms
               : 0;
}

static void apply_end(struct core *core, struct live_node *node, const struct step_report *report,
                      int64_t now_ms)
{
    struct live_job *job = core_find_job(core, report->key.job_id, NULL);
    struct step *step = find_started_step(job, node, &report->key);
    AUTO(step_end) end = step_end_copy(&report->end);

    /* The node's clock may be wrong, and may have been set since. */
    end.at_ms = report->told_ms ? now_ms - age_ms(report) : MIN(end.at_ms, now_ms);
    if (end.failure)
        end.failure[strnlen(end.failure, FAILURE_MAX_BYTES)] = '\0';
    if (step && step_key_equal(&job->hindrance.key, &report->key))
        free(TAKE(job->hindrance.text));
    if (step)
        job_step_ended_on(core, job, step, node, &end, now_ms);
    else
        arrears_settle(core, node, &report->key, &end, now_ms);
    for (size_t i = 0; i < node->strays.count; i++) {
        if (step_key_equal(&node->strays.items[i], &report->key)) {
            vec_remove(&node->strays, i);
            arrears_collect(core, node);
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

void core_step_hindered(struct core *core, const char *name, const struct hindrance *hindrance)
{
    const struct live_node *node = node_find(core, name);
    struct live_job *job = core_find_job(core, hindrance->key.job_id, NULL);

    if (!node || !find_started_step(job, node, &hindrance->key))
        return;

    AUTO_FREE char *step = step_key_format(&hindrance->key);
    AUTO_FREE char *text = hindrance->text ? str_format("%s is held up on %s: %.*s", step, name,
                                                        FAILURE_MAX_BYTES, hindrance->text)
                                           : NULL;
    if (text && !str_equal(text, job->hindrance.text))
        core_note(core, "step %s", text);
    if (text || step_key_equal(&job->hindrance.key, &hindrance->key)) {
        job->hindrance.key = hindrance->key;
        str_set(&job->hindrance.text, text);
    }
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
 * If its spool is `intact`, a step that it does not know of was never launched, unless it is
 * from a backup: then its end may have been told, and lost.
 */
static void catch_up(struct core *core, const struct live_node *node, const struct live_job *job,
                     const struct step_reports *reports, bool intact, int64_t now_ms,
                     struct step_reports *over)
{
    vec_each (step, &job->steps) {
        bool known = is_reported(reports, &step->key);

        if (step_index_on(step, node) < 0)
            continue;
        if (known && step->state == STATE_COMPLETING)
            step_send(core, node->node.name, step_stop_signal(&job->job, step, 0));
        else if (!known && !intact)
            *vec_push(over) =
                (struct step_report){step->key, {STATE_NODE_FAIL, now_ms, .failure = RESTARTED}};
        else if (!known && step->start_ms <= core->restored_ms)
            *vec_push(over) =
                (struct step_report){step->key, {STATE_NODE_FAIL, now_ms, .failure = FORGOTTEN}};
        else if (!known && step->state == STATE_COMPLETING)
            *vec_push(over) = (struct step_report){step->key, {STATE_CANCELLED, now_ms}};
        else if (!known)
            step_launch(core, &job->job, step, node->node.name);
    }
    step_send_terms(core, job, node->node.name, now_ms);
}

static void kill_strays(struct core *core, struct live_node *node,
                        const struct step_reports *reports)
{
    vec_free(&node->strays);
    vec_each (report, reports) {
        const struct live_job *job = core_find_job(core, report->key.job_id, NULL);

        if (!state_is_final(report->end.state) && !find_started_step(job, node, &report->key) &&
            !arrears_have(node, &report->key)) {
            *vec_push(&node->strays) = report->key;
            step_send(core, node->node.name,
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
        catch_up(core, node, *job, reports, intact, now_ms, &over);
    vec_each (report, reports)
        core_step_ended(core, node->node.name, report, now_ms);
    for (size_t i = intact ? 0 : node->jobs.count; i > 0; i--)
        job_lose_node(core, node->jobs.items[i - 1], node, RESTARTED, now_ms);
    vec_each (report, &over)
        apply_end(core, node, report, now_ms);
    vec_free(&over);
    arrears_collect(core, node);
}

/*
 * A job's GPU that has failed takes the job with it. One that is only not ready, or gone, does not.
 */
static void evict_from_failed_gpus(struct core *core, struct live_node *node,
                                   const struct gpu_list *gpus, int64_t now_ms)
{
    for (size_t i = node->jobs.count; i > 0; i--) { /* backwards, as each may leave at once */
        struct live_job *job = node->jobs.items[i - 1];
        AUTO(bitmap) held = grant_gpu_indexes(node_grant(node, job), gpus);

        bitmap_each (index, &held) {
            const struct gpu *gpu = &gpus->items[index];
            AUTO_FREE char *why = gpu->failed ? str_format("the GPU %s of %s failed: %s", gpu->pci ?: gpu->file ?: gpu->uuid, node->node.name, gpu->problem)
                                              : NULL;

            if (why)
                job_evict(core, job, why, now_ms);
        }
    }
}

static void rename_grants(struct grants *grants, const char *from, const char *to)
{
    vec_each (grant, grants)
        if (str_equal(grant->node, from))
            str_set(&grant->node, to);
}

static void move_job(struct core *core, struct live_job *job, const struct live_node *from,
                     struct live_node *to)
{
    vec_each (node, &job->nodes)
        *node = *node == from ? to : *node;
    vec_each (step, &job->steps) {
        rename_grants(&step->grants, from->node.name, to->node.name);
        core_save_step(core, step);
    }
    rename_grants(&job->job.grants, from->node.name, to->node.name);
    *vec_push(&to->jobs) = job;
    core_save_job(core, job);
}

/* The same spool under another name is the same machine, as after a change of host name. */
static void absorb_former_self(struct core *core, struct live_node *node, const char *spool_id)
{
    struct live_node *former = node_of_spool(core, spool_id);

    if (!former)
        return;
    vec_each (job, &former->jobs)
        move_job(core, *job, former, node);
    vec_free(&former->jobs);
    vec_each (job, &former->arrears) {
        rename_grants(&job->grants, former->node.name, node->node.name);
        *vec_push(&node->arrears) = *job;
    }
    vec_free(&former->arrears);
    node_recount_use(former);
    node_unfile_spool(core, former);
    str_move(&node->node.spool_id, TAKE(former->node.spool_id));
    str_move(&node->node.boot_id, TAKE(former->node.boot_id));
    former->connected = false;
    if (former->config.where)
        core_save_node(core, former);
    else
        node_drop(core, former);
    partitions_list_nodes(core);
}

static bool is_within(int64_t amount, int64_t most)
{
    return amount >= 0 && amount <= most;
}

static int check_description(const struct node *node, struct error *err)
{
    const struct inventory *inventory = &node->inventory;

    if (!node_name_is_valid(node->name) || !node->spool_id || !node->boot_id ||
        inventory->cpus < 1 || inventory->cpus > BITMAP_LIMIT ||
        inventory->gpus.count > BITMAP_LIMIT)
        return error_set(err, EINVAL, "the node's description is incomplete");
    if (!is_within(inventory->sockets, BITMAP_LIMIT) ||
        !is_within(inventory->cpus_per_core, BITMAP_LIMIT) ||
        !is_within(inventory->mem_mib, MEM_MAX_MIB))
        return error_set(err, EINVAL,
                         "no machine has the sockets, threads or memory that %s claims",
                         node->name);
    if (record_size(&node_schema, node) > DESCRIPTION_MAX_BYTES)
        return error_set(err, EMSGSIZE, "the description of %s is over %d bytes", node->name,
                         DESCRIPTION_MAX_BYTES);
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
    bool new_spool = !str_equal(node->node.spool_id, description->spool_id);
    if (new_spool) {
        node_unfile_spool(core, node);
        absorb_former_self(core, node, description->spool_id);
    }

    AUTO(node) before = TAKE(node->node);
    bool same_boot = str_equal(before.boot_id, description->boot_id);
    bool new_agent = before.agent_start_ms != description->agent_start_ms;
    node->node = TAKE(*description);
    node_file_spool(core, node);
    if (!node->connected)
        core->silence_due_ms = sooner(core->silence_due_ms, now_ms);
    node->connected = true;
    node->given_up = false;
    node->silent_ms = now_ms;
    if (new_agent)
        configure_own_line(node);
    if ((new_agent || new_spool) && !node->config.where)
        partitions_seat_node(core, node);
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
        core->silence_due_ms = sooner(core->silence_due_ms, now_ms);
        core->walk_is_stale = true;
    }
}
