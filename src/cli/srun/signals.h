/* The signals that srun acts on or passes on, as a descriptor to poll. */
#pragma once

#include "base/bitmap.h"

/* Blocks them, and also PIPE and TTIN, whose causes show as errors instead. */
int signals_open(void);
/* While true, INT and TERM end srun by their default action. */
void signals_let_end(bool let);
/* All that have come since the last call. */
struct bitmap signals_read(int fd);
/* Whether they include one that asks srun to give up: TERM, HUP or QUIT. */
bool signals_demand_end(const struct bitmap *signals);
