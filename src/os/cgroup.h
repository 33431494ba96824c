/*
 * One group of processes, in every cgroup hierarchy that Berth uses here: v2 alone, v1 alone, or a
 * mix. Where it uses none, every function succeeds and the group is always empty.
 */
#pragma once

#include <sys/types.h>

#include "base/error.h"
#include "base/record.h"

struct cgroup {
    /* Its directory in each hierarchy, or NULL. */
    char *unified; /* v2 */
    char *freezer;
    char *devices;
    char *cpuset;
    char *memory;
    /* What v2 is used for, apart from keeping track of processes. */
    bool unified_fence;
    bool unified_cpuset;
    bool unified_memory;
};
RECORD(cgroup);

struct memory_limit {
    int64_t mib;      /* 0: none */
    int64_t swap_mib; /* beyond that; -1: any amount */
};
RECORD(memory_limit);

/* Only names it. */
struct cgroup cgroup_child(const struct cgroup *parent, const char *name);
/* It may exist already. */
int cgroup_create(const struct cgroup *group, struct error *err);
/* Lets the group's children have limits of their own. */
int cgroup_delegate(const struct cgroup *group, struct error *err);
/*
 * Fails with EBUSY while it has processes, or children unless `recursive`. It may be gone already.
 */
int cgroup_remove(const struct cgroup *group, bool recursive, struct error *err);

/*
 * As fork(), but where the kernel can, the child is born in the group's v2 directory: moving there
 * waits for an RCU grace period, which is milliseconds. The child's copy of `group` then lacks that
 * directory. It must still call cgroup_join(), for whatever is left.
 */
pid_t cgroup_fork(struct cgroup *group);
/* Moves the calling process, which must have one thread, into the group. */
int cgroup_join(const struct cgroup *group, struct error *err);

/* `cpus` are the kernel's numbers. */
int cgroup_limit_cpus(const struct cgroup *group, const struct bitmap *cpus, struct error *err);
int cgroup_limit_memory(const struct cgroup *group, struct memory_limit limit, struct error *err);
/* How many of the group's processes the kernel has killed for want of memory. */
int64_t cgroup_oom_kills(const struct cgroup *group);

/* Whether any hierarchy is in use, so that the two functions below know the group's processes. */
bool cgroup_tracks(const struct cgroup *group);
struct ints cgroup_members(const struct cgroup *group);
/* No signal wakes a frozen process, and on v1 not even KILL ends it. False if there is no freezer.
 */
bool cgroup_freeze(const struct cgroup *group, bool frozen);
/* Sends KILL to every member, in a way that forking cannot outrun where the kernel offers one. */
void cgroup_kill(const struct cgroup *group);
