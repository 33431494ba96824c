/* A job's share of a GPU, and what its nodes have said about its GPUs. Each may be unset. */
#pragma once

#include "cli/output/row.h"

char *cell_gpu_share(const struct row *row);     /* "shard:2" */
char *cell_gpu_mem_limit(const struct row *row); /* "8G": the least, on any of its nodes */
/* "mps,measured": what is in force on all of them. Or "mig", "none", or "unknown" as yet. */
char *cell_gpu_enforcement(const struct row *row);
/* 0 unless it is running, and flagged. */
int64_t cell_gpu_idle_since_ms(const struct row *row);

/* Of a node on which a GPU is shared: "0:whole,1:shared(12288/16384M),2:free". */
char *cell_gpu_states(const struct row *row);
