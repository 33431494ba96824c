#include "model/board.h"

#include <errno.h>

#include "base/projection.h"
#include "base/str.h"

enum {
    IDLE_BY_DEFAULT_MS = 5 * 60 * 1000
};

const char *const gpu_status_names[] = {
    [GPU_FREE] = "free",
    [GPU_WHOLE] = "whole",
    [GPU_SHARED] = "shared",
    [GPU_WITHDRAWN] = "withdrawn",
    NULL,
};

const char *const node_service_names[] = {
    [SERVICE_UP] = "up",
    [SERVICE_DRAINED] = "drained",
    [SERVICE_DOWN] = "down",
    [SERVICE_SILENT] = "silent",
    NULL,
};

// clang-format off
SCHEMA(holder,
    FIELD(holder, job_id),
    FIELD(holder, label),
    FIELD(holder, name),
    FIELD(holder, uid),
    FIELD(holder, held_ms),
    FIELD(holder, parts),
    FIELD(holder, share_mib),
    FIELD(holder, is_measured),
    FIELD(holder, util),
    FIELD(holder, used_mib),
    FIELD(holder, idle_ms));

SCHEMA(board_gpu,
    FIELD(board_gpu, uuid),
    FIELD(board_gpu, type),
    FIELD(board_gpu, mem_mib),
    ENUM_FIELD(board_gpu, status, gpu_status_names),
    FIELD(board_gpu, problem),
    LIST_FIELD(board_gpu, holders, holder),
    FIELD(board_gpu, is_measured),
    RECORD_FIELD(board_gpu, meters, gpu_meters));

SCHEMA(board_node,
    FIELD(board_node, name),
    ENUM_FIELD(board_node, service, node_service_names),
    FIELD(board_node, reason),
    FIELD(board_node, responding),
    FIELD(board_node, cpus),
    FIELD(board_node, used_cpus),
    FIELD(board_node, mem_mib),
    FIELD(board_node, used_mem_mib),
    LIST_FIELD(board_node, gpus, board_gpu));

SCHEMA(board,
    FIELD(board, cluster),
    FIELD(board, hides_jobs),
    FIELD(board, hides_usage),
    FIELD(board, idle_timeout_ms),
    FIELD(board, node_count),
    LIST_FIELD(board, nodes, board_node));

SCHEMA(board_query,
    FIELD(board_query, from));

SCHEMA(board_page,
    FIELD(board_page, paths),
    BULK_FIELD(board_page, packed),
    FIELD(board_page, next));
// clang-format on

struct board_page board_pack(const struct board *part, const char *next)
{
    struct strv paths = projection_paths(&board_schema, &(struct strv){0});
    AUTO(projection) projection = projection_of(&board_schema, &paths);
    struct buf packed = {0};

    projection_pack(&projection, part, &packed);
    return (struct board_page){paths, buf_take(&packed), str_copy(next)};
}

int board_unpack(struct board *board, const struct board_page *page, struct error *err)
{
    AUTO(projection) projection = projection_of(&board_schema, &page->paths);
    const char *text = page->packed ?: "";
    AUTO(board) part = {0};

    if (!projection_unpack(&projection, &text, &part))
        return error_set(err, EPROTO, "malformed page of the board");
    vec_each (node, &part.nodes)
        *vec_push(&board->nodes) = TAKE(*node);
    str_move(&board->cluster, TAKE(part.cluster));
    board->hides_jobs = part.hides_jobs;
    board->hides_usage = part.hides_usage;
    board->idle_timeout_ms = part.idle_timeout_ms;
    board->node_count = part.node_count;
    return 0;
}

/* The node does not know of a share with no step, but the controller may have flagged it. */
static struct share_reading reading_of(const struct holder *holder, const struct gpu_reading *gpu,
                                       const struct gpu_readings *readings)
{
    if (!holder->parts)
        return (struct share_reading){0, gpu->meters.util, gpu->meters.used_mib, gpu->idle_ms};
    vec_each (share, &readings->shares)
        if (share->job_id == holder->job_id)
            return *share;
    return (struct share_reading){.idle_ms = MAX(gpu->idle_ms, holder->idle_ms)};
}

/* A node can say anything, and its figures are added to other nodes'. */
static int64_t within(int64_t figure, int64_t most)
{
    return figure < 0 ? METER_UNKNOWN : MIN(figure, most);
}

static void measure(struct board_gpu *gpu, const struct gpu_reading *reading,
                    const struct gpu_readings *readings)
{
    gpu->is_measured = true;
    gpu->meters = (struct gpu_meters){
        within(reading->meters.util, 100), within(reading->meters.used_mib, INT32_MAX),
        within(reading->meters.celsius, INT32_MAX), within(reading->meters.milliwatts, INT32_MAX)};
    vec_each (holder, &gpu->holders) {
        if (!holder->job_id)
            continue;

        struct share_reading own = reading_of(holder, reading, readings);
        holder->is_measured = true;
        holder->util = within(own.util, 100);
        holder->used_mib = within(own.used_mib, INT32_MAX);
        holder->idle_ms = MIN(MAX(own.idle_ms, 0), holder->held_ms);
    }
}

void board_take_readings(struct board_node *node, const struct gpu_readings *readings)
{
    vec_each (gpu, &node->gpus)
        vec_each (reading, &readings->gpus)
            if (gpu->uuid && str_equal(gpu->uuid, reading->uuid))
                measure(gpu, reading, readings);
}

int64_t board_idle_after_ms(const struct board *board)
{
    return board->idle_timeout_ms ?: IDLE_BY_DEFAULT_MS;
}

bool board_is_idle(const struct board *board, const struct holder *holder)
{
    return holder->is_measured && holder->idle_ms >= board_idle_after_ms(board);
}
