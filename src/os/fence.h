/*
 * The device fence: the kernel refuses a cgroup's processes, root's too, any use of the devices
 * that it lists, under whatever file name. Everything else stays allowed.
 */
#pragma once

#include "os/cgroup.h"

struct device_set {
    int64_t major; /* of character devices */
    struct bitmap minors;
};
RECORD(device_set);

struct fence {
    VEC(struct device_set) denied;
};
RECORD(fence);

void fence_deny(struct fence *fence, int64_t major, int64_t minor);
void fence_allow(struct fence *fence, int64_t major, int64_t minor);

/* A BPF filter on v2, else rules for v1's devices controller. It lasts as long as the cgroup. */
int fence_apply(const struct fence *fence, const struct cgroup *group, struct error *err);
