/* What `berth up` tells its user: what it found, what it can enforce, and what to type next. */
#pragma once

#include "cli/berth/place.h"
#include "model/node.h"

void welcome_print(const struct place *place, const char *own_dir,
                   const struct cluster_status *cluster, const struct node_status *status,
                   bool started, bool in_foreground);
