/* What srun's -i, -o and -e mean for one task. */
#pragma once

#include "proto/srun.h"

enum route {
    ROUTE_SRUN, /* srun's own input, output or error */
    ROUTE_NOWHERE,
    ROUTE_SHARED_FILE, /* one for the whole step, on srun's host */
    ROUTE_NODE_FILE,   /* on the task's node: its name depends on the task or the node */
};

/* `mode` is the option's value, or NULL. */
enum route route_of(const char *mode, const struct step_ready *ready, int64_t rank);
/* For the two routes that lead to a file. */
char *route_path(const char *mode, const char *dir, const struct step_ready *ready, int64_t rank);
