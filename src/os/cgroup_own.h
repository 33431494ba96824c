/* The cgroups that this process or its anchor is in. Berth makes its own only below these. */
#pragma once

#include <sys/types.h>

#include "base/error.h"

/* Our directory in the v1 hierarchy of `controller`, or in v2 if that is NULL; NULL with `err`. */
char *cgroup_own_dir(const char *controller, struct error *err);
/* The same for another process; 0 is this one. */
char *cgroup_dir_of(pid_t pid, const char *controller, struct error *err);
/* Moves a process into each of the anchor's cgroups that it is not in yet. */
int cgroup_move_beside(pid_t pid, pid_t anchor, struct error *err);

/*
 * On v2, a cgroup other than the root can pass CPU and memory control on to its children only while
 * it has no process itself. If this process is the only one in its cgroup, this moves it into a
 * child, which cgroup_own_dir() then sees through. Returns false if others are in the way.
 */
bool cgroup_step_aside(void);

/* Whether a v2 cgroup is the root or has no process, as described above. */
bool cgroup_can_delegate(const char *dir);
/* Whether a v2 cgroup has been given this controller. */
bool cgroup_has_controller(const char *dir, const char *controller);
