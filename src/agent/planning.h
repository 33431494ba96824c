/* Turns a launch into a plan: CPUs into the kernel's numbers, and GPUs' UUIDs into a fence. */
#pragma once

#include "agent/agent.h"
#include "spool/spool.h"

/* Takes the launch. `job_cgroup` is the job's if it has steps here already, else NULL. */
int planning_make(const struct agent *agent, struct launch *launch, const struct cgroup *job_cgroup,
                  struct plan *out, struct error *err);

/* Around every GPU, and no other device. */
struct fence planning_fence_gpus(const struct agent *agent);
