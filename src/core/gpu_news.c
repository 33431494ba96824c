/* What a node says about the use of its GPUs, and what that means for each of its jobs. */
#include <inttypes.h>

#include "base/str.h"
#include "core/state.h"

static const struct share_news *news_of(const struct gpu_news *news, const struct job *job)
{
    vec_each (share, &news->shares)
        if (share->job_id == job->id && share->attempt == job->attempt)
            return share;
    return NULL;
}

/*
 * For how long the idlest of its GPUs has been, or -1 if none is watched. A share with no step has
 * done nothing since the node last spoke of it, whatever its neighbours do.
 */
static int64_t idle_ms_of(const struct gpu_news *news, const struct job *job,
                          const struct grant *grant, int64_t now_ms)
{
    const struct share_news *share = news_of(news, job);
    int64_t idle_ms = -1;

    vec_each (granted, &grant->gpus)
        vec_each (gpu, &news->gpus)
            if (str_equal(gpu->uuid, granted->uuid))
                idle_ms = MAX(idle_ms, gpu->idle_ms);
    if (idle_ms >= 0 && grant_share(grant))
        idle_ms = share ? share->idle_ms : now_ms - grant->gpu_state.stepped_ms;
    return MIN(idle_ms, now_ms - MAX(job->start_ms, job->suspend_ms));
}

/* Returns whether that has changed. */
static bool judge_idleness(struct core *core, const struct job *job, struct grant *grant,
                           int64_t idle_ms, int64_t now_ms)
{
    int64_t timeout_ms = core->config.settings.gpu_idle_ms;
    bool is_idle = timeout_ms && idle_ms >= timeout_ms;
    struct gpu_state *state = &grant->gpu_state;

    if (is_idle == (state->idle_since_ms != 0))
        return false;
    if (is_idle)
        core_note(core, "job %" PRId64 " has held an idle GPU on %s for %" PRId64 " s", job->id,
                  grant->node, idle_ms / 1000);
    state->idle_since_ms = is_idle ? now_ms - idle_ms : 0;
    state->was_idle = true;
    return true;
}

/* Likewise. */
static bool take_means(struct gpu_state *state, const struct share_news *share)
{
    bool differs = !state->is_known;

    for (int means = 0; means < MEANS_COUNT; means++) {
        differs |= bitmap_has(&state->means, means) != bitmap_has(&share->means, means);
        (bitmap_has(&share->means, means) ? bitmap_set : bitmap_clear)(&state->means, means);
    }
    state->is_known = true;
    return differs;
}

static void apply(struct core *core, const struct live_node *node, struct live_job *live,
                  const struct gpu_news *news, int64_t now_ms)
{
    struct job *job = &live->job;
    struct grant *grant = &job->grants.items[node_grant(node, live) - job->grants.items];
    const struct share_news *share = grant_share(grant) ? news_of(news, job) : NULL;
    bool changed = share && take_means(&grant->gpu_state, share);

    if (share)
        grant->gpu_state.stepped_ms = now_ms;
    if (job->state == STATE_RUNNING)
        changed |= judge_idleness(core, job, grant, idle_ms_of(news, job, grant, now_ms), now_ms);
    if (changed)
        core_save_job(core, live);
    if (share && share->excess_mib && job_is_unsettled(job)) {
        str_move(&job->failure,
                 str_format("it used %" PRId64 " MiB of GPU memory on %s, and its share is %" PRId64
                            " MiB",
                            share->excess_mib, grant->node, grant_share(grant)->mem_mib));
        job_end(core, live, STATE_OUT_OF_MEMORY, now_ms);
    }
}

void core_gpu_news(struct core *core, const char *name, const struct gpu_news *news, int64_t now_ms)
{
    struct live_node *node = node_find(core, name);

    for (size_t i = node ? node->jobs.count : 0; i > 0; i--) /* backwards, as each may leave */
        apply(core, node, node->jobs.items[i - 1], news, now_ms);
}
