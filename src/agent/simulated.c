#include "agent/simulated.h"

#include <errno.h>
#include <inttypes.h>
#include <sys/stat.h>
#include <sys/sysmacros.h>
#include <unistd.h>

#include "base/log.h"
#include "base/str.h"

/*
 * Linux keeps this number for local experiments, so it is never a real GPU's. With no driver behind
 * it, opening a file gives ENXIO where the fence allows it, and EPERM where not.
 */
enum {
    SIMULATED_MAJOR = 60,
    SIMULATED_MIB = 16384,
};

static bool make_device(const char *path, int64_t minor)
{
    if ((mknod(path, S_IFCHR, makedev(SIMULATED_MAJOR, minor)) == 0 || errno == EEXIST) &&
        chmod(path, 0666) == 0)
        return true;
    log_warning("cannot create %s: %s", path, strerror(errno));
    return false;
}

void simulated_add(struct gpu_list *gpus, int64_t count, const char *device_dir)
{
    for (int64_t minor = 0; minor < SIMULATED_GPUS_MAX; minor++) {
        AUTO_FREE char *path = str_format("%s/gpu%" PRId64, device_dir, minor);

        if (minor >= count) {
            unlink(path);
            continue;
        }
        *vec_push(gpus) = (struct gpu){
            .uuid = str_format("SIMULATED-%" PRId64, minor),
            .model = str_copy("simulated"),
            .type = str_copy("simulated"),
            .vendor = GPU_SIMULATED,
            .file = geteuid() == 0 && make_device(path, minor) ? TAKE(path) : NULL,
            .major = SIMULATED_MAJOR,
            .minor = minor,
            .mem_mib = SIMULATED_MIB,
        };
    }
}
