/* What was last heard from the controller, and which of it the user wants to see. */
#pragma once

#include "client/board.h"
#include "client/names.h"
#include "client/queue.h"

struct scene {
    struct client client;
    struct names names;
    char *filter; /* or NULL */

    struct board board;
    struct queue queue; /* only jobs that match the filter, and so for the counts */
    int64_t running_jobs;
    int64_t waiting_jobs;
    int64_t heard_ms;
    char *trouble; /* why the above is old, or NULL */
};

/* Keeps what it had if that fails. */
void scene_refresh(struct scene *scene);
void scene_done(struct scene *scene);

bool scene_shows_gpu(struct scene *scene, const struct board_node *node,
                     const struct board_gpu *gpu);
/* By its name, or for one of its GPUs. */
bool scene_shows_node(struct scene *scene, const struct board_node *node);
