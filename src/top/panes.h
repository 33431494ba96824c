/* The parts of the view, each laid out for a width. The first line of a pane is its heading. */
#pragma once

#include "top/lines.h"
#include "top/scene.h"

/* summary.c: it has no heading. */
struct lines pane_summary(const struct scene *scene);
enum tone tone_of_status(enum gpu_status status);
/* A cell. A name that is too long loses its start, since the end tells it from its neighbours. */
void pane_add_node_name(struct line *line, int width, const struct board_node *node);

/* gpu_list.c: a line for each GPU, and for each further job that shares it. */
struct lines pane_gpu_list(struct scene *scene, int width);
/* gpu_map.c: a character for each GPU. */
struct lines pane_gpu_map(struct scene *scene, int width);
/* job_list.c */
struct lines pane_jobs(struct scene *scene, int width);
