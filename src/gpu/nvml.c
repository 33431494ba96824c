#include "gpu/nvml.h"

#include <dlfcn.h>
#include <errno.h>
#include <link.h>
#include <string.h>

#include "base/str.h"

#define SONAME "libnvidia-ml.so.1"

#define ROW(symbol, required, result, parameters) \
    {#symbol, required, offsetof(struct nvml, symbol)},
static const struct {
    const char *name;
    bool required;
    size_t offset;
} symbols[] = {NV_CALLS(ROW) NV_NEWER_CALLS(ROW)};

static const char *advice_for(unsigned code)
{
    switch (code) {
    case NV_ERROR_NO_PERMISSION:
        return "Check that this user may open /dev/nvidiactl and the GPU's own device file.";
    case NV_ERROR_INSUFFICIENT_POWER:
        return "Check the GPU's power cables.";
    case NV_ERROR_DRIVER_NOT_LOADED:
        return "If this machine has an NVIDIA GPU, load the driver: `modprobe nvidia` as root.";
    case NV_ERROR_GPU_IS_LOST:
        return "It has fallen off the bus. Look for an Xid in `dmesg`, and reboot.";
    case NV_ERROR_RESET_REQUIRED:
        return "Reset it with `nvidia-smi --gpu-reset` once nothing uses it, or reboot.";
    case NV_ERROR_OPERATING_SYSTEM:
        return "A cgroup denies /dev/nvidiactl. In a container, start it with access to GPUs.";
    case NV_ERROR_LIB_RM_VERSION_MISMATCH:
        return "The library and the kernel module are of different releases, as after an upgrade.\n"
               "Reboot, or reload the nvidia modules.";
    default:
        return "See what `nvidia-smi` says, and look for NVRM lines in `dmesg`.";
    }
}

int nvml_fail(const struct nvml *nvml, unsigned code, const char *action, struct error *err)
{
    return error_set(err, EIO, "cannot %s: %s (NVML error %u)\n%s", action,
                     nvml->nvmlErrorString(code), code, advice_for(code));
}

static char *path_of(void *library)
{
    struct link_map *map;

    if (dlinfo(library, RTLD_DI_LINKMAP, &map) < 0)
        return str_copy(SONAME);
    return realpath(map->l_name, NULL) ?: str_copy(map->l_name);
}

static int find_symbols(struct nvml *nvml, void *library, const char *path, struct error *err)
{
    for (size_t i = 0; i < COUNT_OF(symbols); i++) {
        void *address = dlsym(library, symbols[i].name);

        if (!address && symbols[i].required)
            return error_set(err, ENOSYS,
                             "%s has no %s\n"
                             "It is too old, or is not NVIDIA's. Upgrade the NVIDIA driver.",
                             path, symbols[i].name);
        memcpy((char *)nvml + symbols[i].offset, &address, sizeof address);
    }
    return 0;
}

static int initialise(const struct nvml *nvml, const char *path, enum driver_state *state,
                      struct error *err)
{
    unsigned code = nvml->nvmlInit_v2();

    if (code == NV_SUCCESS) {
        *state = DRIVER_ANSWERS;
        return 0;
    }
    /* The toolkit's stub has the real soname, but describes every error with a banner. */
    if (strstr(nvml->nvmlErrorString(code), "stub library"))
        return error_set(err, ENOEXEC,
                         "%s is the CUDA toolkit's stub, which is only for linking\n"
                         "Take its folder out of LD_LIBRARY_PATH or /etc/ld.so.conf.d.",
                         path);
    if (code == NV_ERROR_DRIVER_NOT_LOADED)
        *state = DRIVER_NOT_LOADED;
    if (code == NV_ERROR_NOT_READY || code == NV_ERROR_GPU_NOT_FOUND || code == NV_ERROR_UNKNOWN)
        *state = DRIVER_WAKING;
    return nvml_fail(nvml, code, "initialise NVML", err);
}

int nvml_open(struct nvml *nvml, char **path, enum driver_state *state, struct error *err)
{
    void *library = dlopen(SONAME, RTLD_LAZY);

    *state = DRIVER_UNUSABLE;
    if (!library)
        return error_set(
            err, ENOENT,
            "cannot load %s\n"
            "It comes with NVIDIA's driver. If this machine has an NVIDIA GPU, install "
            "the driver,\nor add the folder that holds " SONAME " to LD_LIBRARY_PATH.",
            dlerror());
    *path = path_of(library);
    return find_symbols(nvml, library, *path, err) < 0 ? -1 : initialise(nvml, *path, state, err);
}
