/* What this machine lets the agent enforce, found by trying each means on an empty cgroup. */
#pragma once

#include "model/node.h"
#include "os/cgroup.h"

/*
 * Fills `parent` with the hierarchies that work, and `found` with the words for them. The cgroups
 * are the anchor's, or if that is 0, our own.
 */
void confinement_discover(pid_t anchor, const char *spool_id, struct cgroup *parent,
                          struct confinement *found);

/* What is left of that once cgroup.conf has had its say. */
struct confinement confinement_in_force(const struct confinement *able,
                                        const struct cgroup_settings *settings);

/* Names a cgroup below `parent`, apart from those of any other cluster on the machine. */
struct cgroup confinement_cgroup(const struct cgroup *parent, const char *spool_id,
                                 const char *name);
