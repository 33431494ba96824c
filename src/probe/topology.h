/* This machine's CPUs and memory, from hwloc. */
#pragma once

#include "base/error.h"
#include "model/hardware.h"

/* Counts only the CPUs that this process's cpuset and affinity allow. */
int topology_read(struct machine *machine, struct error *err);
