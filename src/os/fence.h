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
/* So many minors, from 0. */
void fence_deny_first(struct fence *fence, int64_t major, int count);
void fence_allow(struct fence *fence, int64_t major, int64_t minor);

/*
 * A BPF filter on v2, else rules for v1's devices controller. It lasts as long as the cgroup.
 * `filter_fd` is what fence_cache_load() gave for this fence, or -1.
 */
int fence_apply(const struct fence *fence, int filter_fd, const struct cgroup *group,
                struct error *err);
/* The same for a v2 directory, for as long as the descriptor that it returns is open. */
int fence_hold(const struct fence *fence, const char *dir, struct error *err);

/* The filters loaded last. The kernel takes longer to verify and compile one than to fork. */
struct fence_cache {
    VEC(struct loaded_filter) loaded;
};

/* The fence as a filter, which stays open until the next call; or -1. */
int fence_cache_load(struct fence_cache *cache, const struct fence *fence);
void fence_cache_done(struct fence_cache *cache);
