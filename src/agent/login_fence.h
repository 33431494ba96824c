/*
 * FenceLogins: keeps the processes in a cgroup of the system's, such as user.slice, off every GPU.
 * The fence hangs on a descriptor, so the kernel takes it off however the agent ends.
 */
#pragma once

#include "base/error.h"
#include "os/fence.h"

/* A zeroed one is off. */
struct login_fence {
    bool is_on;
    int fd;
    char *around; /* the cgroup and the devices, as text */
};

/* Puts it on, moves it or takes it off, as need be. `wanted` is the key's value, or NULL. */
int login_fence_follow(struct login_fence *fence, const char *wanted, const struct fence *gpus,
                       struct error *err);
void login_fence_done(struct login_fence *fence);
