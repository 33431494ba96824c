/* The signals that srun acts on or passes on, as a descriptor to poll. */
#pragma once

#include "base/bitmap.h"

/* Blocks them, and also PIPE and TTIN, whose causes show as errors instead. */
int signals_open(void);
/* All that have come since the last call. */
struct bitmap signals_read(int fd);
/* Whether they include one that asks srun to give up: TERM, HUP or QUIT. */
bool signals_demand_end(const struct bitmap *signals);
