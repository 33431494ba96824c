/* The live view, on the terminal. */
#pragma once

#include "top/scene.h"

enum gpu_view {
    VIEW_AUTO, /* the list, unless it would fill more than two screens */
    VIEW_LIST,
    VIEW_MAP,
};

/* Returns when the user quits. */
int screen_run(struct scene *scene, enum gpu_view view, int64_t delay_ms, struct error *err);
