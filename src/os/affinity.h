/* Tying this process to CPUs and to NUMA nodes, all by the kernel's numbers. */
#pragma once

#include "base/bitmap.h"
#include "base/error.h"

int affinity_set_cpus(const struct bitmap *cpus, struct error *err);
/* With `prefer`, memory comes from the first of the nodes while that has any. */
int affinity_set_memory(const struct bitmap *nodes, bool prefer, struct error *err);

/* The NUMA node of each CPU. Empty if the kernel has no such notion. */
struct ints affinity_cpu_nodes(void);
