/* The cgroups that this process is in. Berth makes its own only below these. */
#pragma once

#include "base/error.h"

/* Our directory in the v1 hierarchy of `controller`, or in v2 if that is NULL; NULL with `err`. */
char *cgroup_own_dir(const char *controller, struct error *err);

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
