/* What the controller itself knows of the board: all but the nodes' readings. */
#pragma once

#include "core/core.h"
#include "model/board.h"

/* One page of it. `next` is where the following one starts, or NULL, until the next event. */
struct board core_board(const struct core *core, struct caller caller, const char *from,
                        int64_t now_ms, const char **next);
