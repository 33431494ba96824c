#include "gpu/nvml_adjust.h"

#include <errno.h>

#include "base/str.h"
#include "gpu/nvml.h"
#include "model/gpu_clocks.h"

enum {
    FREQUENCIES_MAX = 1024
};

struct target {
    struct nvml nvml;
    struct nv_device *handle;
};

struct frequencies {
    unsigned count;
    unsigned mhz[FREQUENCIES_MAX];
};

static int check(const struct target *target, unsigned code, const char *action, struct error *err)
{
    if (code == NV_ERROR_NO_PERMISSION)
        return error_set(err, EPERM, "cannot %s: that takes a cluster that root started", action);
    if (code == NV_ERROR_NOT_SUPPORTED)
        return error_set(err, ENOTSUP, "cannot %s: this GPU or driver does not offer that", action);
    return code == NV_SUCCESS ? 0 : nvml_fail(&target->nvml, code, action, err);
}

/* By index, since asking by UUID can fail when any other GPU is lost. */
static int find(struct target *target, const char *uuid, struct error *err)
{
    const struct nvml *nvml = &target->nvml;
    char its[NV_DEVICE_UUID_V2_BUFFER_SIZE];
    unsigned count = 0;

    nvml->nvmlDeviceGetCount_v2(&count);
    for (unsigned index = 0; index < count; index++)
        if (nvml->nvmlDeviceGetHandleByIndex_v2(index, &target->handle) == NV_SUCCESS &&
            nvml->nvmlDeviceGetUUID(target->handle, its, sizeof its) == NV_SUCCESS &&
            str_equal(its, uuid))
            return 0;
    return error_set(err, ENODEV, "NVML has no whole GPU of that UUID");
}

static unsigned choose(int64_t wish, const struct frequencies *frequencies)
{
    AUTO(ints) mhz = {0};

    for (unsigned i = 0; i < MIN(frequencies->count, FREQUENCIES_MAX); i++)
        *vec_push(&mhz) = frequencies->mhz[i];
    return mhz.count ? (unsigned)gpu_clocks_choose(wish, &mhz) : 0;
}

static unsigned lock_clocks(const struct target *target, unsigned memory, unsigned graphics)
{
    const struct nvml *nvml = &target->nvml;
    unsigned code = NV_SUCCESS;

    if (memory)
        code = NVML_OPTIONAL(nvml, nvmlDeviceSetMemoryLockedClocks, target->handle, memory, memory);
    if (graphics && !code)
        code =
            NVML_OPTIONAL(nvml, nvmlDeviceSetGpuLockedClocks, target->handle, graphics, graphics);
    return code;
}

/* Before Volta, and for memory before Ampere, there are only the "application clocks". */
static int set_clocks(const struct target *target, struct gpu_clocks wish, char **report,
                      struct error *err)
{
    const struct nvml *nvml = &target->nvml;
    struct frequencies of_memory = {FREQUENCIES_MAX}, of_graphics = {FREQUENCIES_MAX};

    if (check(target,
              NVML_OPTIONAL(nvml, nvmlDeviceGetSupportedMemoryClocks, target->handle,
                            &of_memory.count, of_memory.mhz),
              "list its clocks", err) < 0)
        return -1;

    unsigned memory = choose(wish.memory, &of_memory);
    if (check(target,
              NVML_OPTIONAL(nvml, nvmlDeviceGetSupportedGraphicsClocks, target->handle, memory,
                            &of_graphics.count, of_graphics.mhz),
              "list its clocks", err) < 0)
        return -1;

    unsigned graphics = choose(wish.graphics, &of_graphics);
    unsigned code = lock_clocks(target, wish.memory && of_memory.count > 1 ? memory : 0,
                                wish.graphics ? graphics : 0);
    bool sets_both = code == NV_ERROR_NOT_SUPPORTED;
    if (sets_both)
        code =
            NVML_OPTIONAL(nvml, nvmlDeviceSetApplicationsClocks, target->handle, memory, graphics);
    if (check(target, code, "set its clocks", err) < 0)
        return -1;
    *report = str_format("GpuFreq=memory_freq:%u,graphics_freq:%u",
                         sets_both || wish.memory || of_memory.count == 1 ? memory : 0,
                         sets_both || wish.graphics ? graphics : 0);
    return 0;
}

/* Which of the three were set is not known after a crash. */
static int reset_clocks(const struct target *target, struct error *err)
{
    const struct nvml *nvml = &target->nvml;
    const unsigned codes[] = {
        NVML_OPTIONAL(nvml, nvmlDeviceResetGpuLockedClocks, target->handle),
        NVML_OPTIONAL(nvml, nvmlDeviceResetMemoryLockedClocks, target->handle),
        NVML_OPTIONAL(nvml, nvmlDeviceResetApplicationsClocks, target->handle),
    };

    for (size_t i = 0; i < COUNT_OF(codes); i++)
        if (codes[i] != NV_ERROR_NOT_SUPPORTED &&
            check(target, codes[i], "reset its clocks", err) < 0)
            return -1;
    return 0;
}

/* With no soft limit there is nothing to undo: the hard one goes with the cgroup. */
static int limit_memory(const struct target *target, const struct gpu_adjustment *adjustment,
                        struct error *err)
{
    struct nv_set_memory_limits_v1 limits = {adjustment->cgroup, 0,
                                             (unsigned long long)adjustment->limit_mib << 20};

    return check(
        target, NVML_OPTIONAL(&target->nvml, nvmlDeviceSetMemoryLimits_v1, target->handle, &limits),
        "limit its memory", err);
}

int nvml_adjust(const struct gpu_adjustment *adjustment, char **report, struct error *err)
{
    struct target target = {0};
    AUTO_FREE char *library = NULL;
    enum driver_state state;
    struct gpu_clocks wish;

    if (gpu_clocks_parse(&wish, adjustment->clocks, err) < 0 ||
        nvml_open(&target.nvml, &library, &state, err) < 0 ||
        find(&target, adjustment->uuid, err) < 0)
        return -1;
    if (adjustment->cgroup)
        return limit_memory(&target, adjustment, err);
    return adjustment->reset_clocks ? reset_clocks(&target, err)
                                    : set_clocks(&target, wish, report, err);
}
