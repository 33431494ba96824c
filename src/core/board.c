#include "core/board.h"

#include "base/str.h"
#include "core/state.h"

enum {
    PAGE_ITEMS = 2000 /* nodes, GPUs and jobs together */
};

static enum node_service service_of(const struct live_node *node)
{
    if (node->verdict.down)
        return SERVICE_DOWN;
    if (node->verdict.drained)
        return SERVICE_DRAINED;
    return node->connected ? SERVICE_UP : SERVICE_SILENT;
}

static struct holder holder_of(const struct job *job, int64_t now_ms)
{
    bool runs = job->state == STATE_RUNNING;

    return (struct holder){job->id, job_format_id(job), str_copy(job->spec.name), job->uid,
                           runs ? MAX(now_ms - MAX(job->start_ms, job->suspend_ms), 0) : 0};
}

static void show_job(struct board_node *shown, const struct live_node *node,
                     const struct live_job *live, bool is_visible, int64_t now_ms)
{
    const struct grant *grant = node_grant(node, live);
    const struct share *share = grant_share(grant);
    AUTO(bitmap) indexes = grant_gpu_indexes(grant, &node->node.inventory.gpus);

    bitmap_each (index, &indexes) {
        struct board_gpu *gpu = &shown->gpus.items[index];
        struct holder *holder = vec_push(&gpu->holders);

        if (is_visible)
            *holder = holder_of(&live->job, now_ms);
        if (is_visible && share && grant->gpu_state.idle_since_ms)
            holder->idle_ms = now_ms - grant->gpu_state.idle_since_ms;
        holder->parts = share ? share->parts : 0;
        holder->share_mib = share && is_visible ? share->mem_mib : 0;
        gpu->status = share ? GPU_SHARED : GPU_WHOLE;
    }
}

static void show_withdrawals(struct board_node *shown, const struct live_node *node)
{
    vec_each (drain, &node->verdict.drained_gpus) {
        int index = grant_find_gpu(&drain->gpu, &node->node.inventory.gpus);

        if (index >= 0 && !shown->gpus.items[index].problem)
            shown->gpus.items[index].problem = str_format("drained by an admin: %s", drain->reason);
    }
    vec_each (gpu, &shown->gpus) {
        if (shown->reason && !gpu->problem && !gpu->holders.count)
            gpu->problem = str_format("its node takes no jobs: %s", shown->reason);
        if (gpu->problem)
            gpu->status = GPU_WITHDRAWN;
    }
}

static struct board_node show_node(const struct board *board, const struct live_node *node,
                                   int64_t uid, int64_t now_ms)
{
    const struct inventory *inventory = &node->node.inventory;
    struct board_node shown = {
        .name = str_copy(node->node.name),
        .service = service_of(node),
        .reason = str_copy(node_down_reason(node)),
        .responding = node->connected,
        .cpus = inventory->cpus,
        .used_cpus = bitmap_count(&node->used.cpus),
        .mem_mib = inventory->mem_mib,
        .used_mem_mib = node->used.mem_mib,
    };

    vec_each (gpu, &inventory->gpus)
        *vec_push(&shown.gpus) = (struct board_gpu){str_copy(gpu->uuid), str_copy(gpu->type),
                                                    gpu->mem_mib, GPU_FREE, str_copy(gpu->problem)};
    if (!shown.gpus.items)
        return shown;
    vec_each (job, &node->jobs)
        show_job(&shown, node, *job, !board->hides_jobs || (*job)->job.uid == uid, now_ms);
    show_withdrawals(&shown, node);
    return shown;
}

struct board core_board(const struct core *core, struct caller caller, const char *from,
                        int64_t now_ms, const char **next)
{
    const struct settings *settings = &core->config.settings;
    struct board board = {str_copy(settings->cluster), !core_may_see(core, caller, PRIVATE_JOBS),
                          !core_may_see(core, caller, PRIVATE_USAGE), settings->gpu_idle_ms,
                          (int64_t)core->nodes.count};
    size_t index = from ? node_place(core, from) : 0;

    for (size_t items = 0; index < core->nodes.count && items < PAGE_ITEMS; index++) {
        const struct live_node *node = core->nodes.items[index];

        *vec_push(&board.nodes) = show_node(&board, node, caller.uid, now_ms);
        items += 1 + node->node.inventory.gpus.count + node->jobs.count;
    }
    *next = index < core->nodes.count ? core->nodes.items[index]->node.name : NULL;
    return board;
}
