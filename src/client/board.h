/* Fetching the board, and the sums that every view of it shows. */
#pragma once

#include "client/client.h"

/* Fills a zeroed board with every node. Ask as often as you like: the controller sets the pace. */
int board_fetch(struct client *client, struct board *board, struct error *err);

struct board_sums {
    int64_t nodes[SERVICE_COUNT];
    int64_t gpus[GPU_STATUS_COUNT];
    int64_t all_gpus;
    int64_t idle_gpus; /* those that jobs have, and all leave idle */
    int64_t mean_util; /* of those that jobs have; or METER_UNKNOWN, as may be the next */
    int64_t milliwatts;
};

struct board_sums board_sum(const struct board *board);
bool board_gpu_is_idle(const struct board *board, const struct board_gpu *gpu);
