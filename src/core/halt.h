/* A core whose changes cannot be saved. It answers questions until it is freed. */
#pragma once

#include "core/core.h"

/* From now on neither scheduling nor time changes a job. Nodes show as drained, for `reason`. */
void halt_core(struct core *core, const char *reason, int64_t now_ms);
/* For a core that will hear from no node: takes what the nodes have told another of themselves. */
void halt_follow_nodes(struct core *core, const struct core *other);
