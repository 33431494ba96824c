/* Nodes, and what is in use on them. */
#include "base/str.h"
#include "core/state.h"

struct live_node *node_find(const struct core *core, const char *name)
{
    vec_each (node, &core->nodes)
        if (str_equal((*node)->node.name, name))
            return *node;
    return NULL;
}

/* Grants name their GPUs by UUID, so this holds however the node's list has changed. */
static void count_use(struct live_node *node, const struct live_job *job)
{
    AUTO(pool) held = pool_of_grant(&job->job.grant, &node->node.survey.gpus);

    pool_add(&node->used, &held);
}

static void recount_use(struct live_node *node)
{
    pool_done(&node->used);
    vec_each (job, &node->jobs)
        count_use(node, *job);
}

struct live_node *node_describe(struct core *core, struct live_node *node, struct node *description)
{
    if (!node) {
        node = mem_zeroed(sizeof *node);
        *vec_push(&core->nodes) = node;
    }
    node_done(&node->node);
    node->node = TAKE(*description);

    pool_done(&node->whole);
    pool_done(&node->usable);
    node->whole = pool_of_machine(&node->node.machine, &node->node.survey.gpus, true);
    node->usable = pool_of_machine(&node->node.machine, &node->node.survey.gpus, false);
    recount_use(node);
    core->walk_is_stale = true;
    return node;
}

struct site node_site(const struct live_node *node)
{
    return (struct site){&node->node.survey.gpus, node->node.machine.mem_mib};
}

bool node_takes_jobs(const struct live_node *node)
{
    return node->connected && !node->strays.count;
}

void node_add_job(struct live_node *node, struct live_job *job)
{
    job->node = node;
    *vec_push(&node->jobs) = job;
    count_use(node, job);
}

void node_remove_job(struct live_node *node, struct live_job *job)
{
    for (size_t i = 0; i < node->jobs.count; i++)
        if (node->jobs.items[i] == job)
            vec_remove(&node->jobs, i);
    job->node = NULL;
    recount_use(node);
}

void live_node_free(struct live_node *node)
{
    node_done(&node->node);
    vec_free(&node->strays);
    vec_free(&node->jobs);
    pool_done(&node->whole);
    pool_done(&node->usable);
    pool_done(&node->used);
    pool_done(&node->spare);
    free(node);
}
