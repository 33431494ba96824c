#include "client/board.h"

#include "base/str.h"

int board_fetch(struct client *client, struct board *board, struct error *err)
{
    AUTO(board) whole = {0};
    AUTO(board_query) query = {0};

    do {
        AUTO(board_page) page = {0};

        if (client_call(client, MSG_GET_BOARD, &query, MSG_BOARD_PAGE, &page, err) < 0 ||
            board_unpack(&whole, &page, err) < 0)
            return -1;
        str_move(&query.from, TAKE(page.next));
    } while (query.from);
    *board = TAKE(whole);
    return 0;
}

bool board_gpu_is_idle(const struct board *board, const struct board_gpu *gpu)
{
    vec_each (holder, &gpu->holders)
        if (!board_is_idle(board, holder))
            return false;
    return gpu->holders.count;
}

struct board_sums board_sum(const struct board *board)
{
    struct board_sums sums = {.milliwatts = METER_UNKNOWN};
    int64_t util = 0, measured = 0;

    vec_each (node, &board->nodes) {
        sums.nodes[node->service]++;
        vec_each (gpu, &node->gpus) {
            sums.gpus[gpu->status]++;
            sums.all_gpus++;
            sums.idle_gpus += board_gpu_is_idle(board, gpu);
            if (gpu->is_measured && gpu->meters.milliwatts >= 0)
                sums.milliwatts = MAX(sums.milliwatts, 0) + gpu->meters.milliwatts;
            if (gpu->is_measured && gpu->holders.count && gpu->meters.util >= 0) {
                util += gpu->meters.util;
                measured++;
            }
        }
    }
    sums.mean_util = measured ? (util + measured / 2) / measured : METER_UNKNOWN;
    return sums;
}
