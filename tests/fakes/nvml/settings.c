/* The calls that change a GPU. Each only adds a line to the scene's journal. */
#include <fcntl.h>
#include <stdio.h>
#include <unistd.h>

#include "base/str.h"
#include "library.h"

/* R615's, which the header that this is checked against does not have. */
struct memory_limits {
    const char *name_space;
    unsigned long long soft_limit, hard_limit;
};

PRINTF_LIKE(3, 4)
static nvmlReturn_t change(const struct fake_gpu *gpu, int generation, const char *format, ...)
{
    AUTO_FREE char *what = STR_FORMAT_ARGS(format);
    AUTO(scene) scene = {0};

    NEED(strtol(gpu->cc, NULL, 10) >= generation, NOT_SUPPORTED);
    NEED(geteuid() == 0, NO_PERMISSION);
    NEED(scene_load(&scene), UNKNOWN);
    if (scene.journal) {
        AUTO_CLOSE int fd = open(scene.journal, O_WRONLY | O_APPEND | O_CREAT | O_CLOEXEC, 0644);

        dprintf(fd, "%d %s\n", (int)gpu->minor, what);
    }
    return NVML_SUCCESS;
}

nvmlReturn_t nvmlDeviceSetGpuLockedClocks(nvmlDevice_t device, unsigned least, unsigned most)
{
    DEVICE_CALL(least <= most);
    return change(&gpu, 7, "graphics %u-%u", least, most);
}

nvmlReturn_t nvmlDeviceResetGpuLockedClocks(nvmlDevice_t device)
{
    DEVICE_CALL(true);
    return change(&gpu, 7, "graphics reset");
}

nvmlReturn_t nvmlDeviceSetMemoryLockedClocks(nvmlDevice_t device, unsigned least, unsigned most)
{
    DEVICE_CALL(least <= most);
    return change(&gpu, 8, "memory %u-%u", least, most);
}

nvmlReturn_t nvmlDeviceResetMemoryLockedClocks(nvmlDevice_t device)
{
    DEVICE_CALL(true);
    return change(&gpu, 8, "memory reset");
}

nvmlReturn_t nvmlDeviceSetApplicationsClocks(nvmlDevice_t device, unsigned memory,
                                             unsigned graphics)
{
    DEVICE_CALL(memory && graphics);
    return change(&gpu, 3, "applications %u,%u", memory, graphics);
}

nvmlReturn_t nvmlDeviceResetApplicationsClocks(nvmlDevice_t device)
{
    DEVICE_CALL(true);
    return change(&gpu, 3, "applications reset");
}

nvmlReturn_t nvmlDeviceSetMemoryLimits_v1(nvmlDevice_t device, struct memory_limits *limits)
{
    AUTO(scene) scene = {0};

    DEVICE_CALL(limits && limits->soft_limit <= limits->hard_limit);
    NEED(scene_load(&scene) && strtol(scene.driver, NULL, 10) >= 615 && !device->slice,
         NOT_SUPPORTED);
    NEED(access(limits->name_space, F_OK) == 0, INVALID_ARGUMENT);
    return change(&gpu, 3, "limit %llu %s", limits->hard_limit >> 20, limits->name_space);
}
