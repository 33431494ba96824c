/* The files in /dev/dri through which AMD's and Intel's GPUs are used. */
#pragma once

#include "model/hardware.h"

/*
 * Gives a GPU its render node, such as "renderD128", and a problem if that is missing. Its cardN
 * becomes one of `more_files` only if it exists: computing does not need it, but could use it.
 */
void drm_files_assign(const char *root, const char *render_node, struct gpu *gpu);
