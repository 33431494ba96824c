/*
 * The nodes' readings of their GPUs, for the board. A node is asked only when someone wants the
 * page that it is on, and its answer serves everyone for a while: the larger the cluster, the
 * longer. So nothing is sent while nobody looks, and no number of viewers makes for more.
 */
#pragma once

#include "controller/controller.h"
#include "model/board.h"

struct readings *readings_new(struct controller *controller);
/* After loop_done(). */
void readings_free(struct readings *readings);

/* Takes the page, and answers the client with it once its nodes have replied or had their time. */
void readings_complete(struct readings *readings, int64_t client_id, struct board *page,
                       const char *next);
/* Takes the report's contents. */
void readings_hear(struct readings *readings, const char *node, struct gpu_readings *report);
