/*
 * A step's cgroup, which is a child of its job's. The job's holds the limits that its steps share,
 * and whichever supervisor comes first makes it and whichever leaves last removes it. On v1 only
 * memory is shared, and in the other hierarchies the step's stands alone.
 */
#pragma once

#include "spool/spool.h"

struct cgroup confine_name(const struct plan *plan);
/* Its relay has another like it, to which the functions below apply as well. */
struct cgroup confine_relay_name(const struct plan *plan);

/* `filter_fd` is as for fence_apply(). */
int confine_create(const struct plan *plan, int filter_fd, const struct cgroup *step_cgroup,
                   struct error *err);
void confine_remove(const struct plan *plan, const struct cgroup *step_cgroup);

/* The processes of the step. */
struct ints confine_members(const struct cgroup *step_cgroup);
/* Halts all of them, or lets them go on. Without a freezer that is STOP, which their user can undo.
 */
void confine_suspend(const struct cgroup *step_cgroup);
void confine_resume(const struct cgroup *step_cgroup);
/* Reaps what has ended, and sends KILL to the rest. Returns whether there was any. */
bool confine_kill(const struct cgroup *step_cgroup);
