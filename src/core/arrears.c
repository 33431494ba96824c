/*
 * Epilogs that a node owes. A job does not wait for a node that has been given up, so its Epilog
 * runs there later: once the node is back and its strays have gone, and before it takes a new job.
 */
#include "core/state.h"

static struct job *find(const struct live_node *node, const struct step_key *key)
{
    vec_each (job, &node->arrears)
        if (step_key_equal(key, &(struct step_key){job->id, job->attempt, STEP_EPILOG}))
            return job;
    return NULL;
}

bool arrears_have(const struct live_node *node, const struct step_key *key)
{
    return find(node, key);
}

void arrears_add(struct core *core, struct live_node *node, const struct job *job)
{
    *vec_push(&node->arrears) = job_as_seen_on(job, node->node.name);
    core_save_node(core, node);
}

/* The agent ignores a launch that it has had before. */
void arrears_collect(struct core *core, const struct live_node *node)
{
    if (node->strays.count)
        return;
    vec_each (job, &node->arrears)
        step_launch_epilog(core, job, node->node.name);
}

void arrears_settle(struct core *core, struct live_node *node, const struct step_key *key,
                    const struct step_end *end, int64_t now_ms)
{
    struct job *job = find(node, key);

    if (!job)
        return;
    job_done(job);
    vec_remove(&node->arrears, (size_t)(job - node->arrears.items));
    verdict_on_step_end(core, node, key, end, now_ms);
    core_save_node(core, node);
    core->walk_is_stale = true;
}
