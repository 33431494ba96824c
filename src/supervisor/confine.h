/*
 * A step's cgroup, which is a child of its job's. The job's holds the limits that its steps share,
 * and whichever supervisor comes first makes it and whichever leaves last removes it.
 */
#pragma once

#include "spool/spool.h"

struct cgroup confine_name(const struct plan *plan);
/* Sets `step_cgroup` even on failure, so that what was made can be removed. */
int confine_create(const struct plan *plan, struct cgroup *step_cgroup, struct error *err);
void confine_remove(const struct plan *plan, const struct cgroup *step_cgroup);

/* Signals every process of the step. */
void confine_signal(const struct cgroup *step_cgroup, int signal);
/* Kills every process of the step, and waits until all have gone, however long that takes. */
void confine_empty(const struct cgroup *step_cgroup);
