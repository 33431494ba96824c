#include "gpu/device_file.h"

#include <errno.h>
#include <sys/stat.h>
#include <sys/sysmacros.h>

#include "base/str.h"

int device_file_examine(const char *root, struct device_file *file, struct error *err)
{
    AUTO_FREE char *path = str_format("%s%s", root, file->path);
    struct stat status;

    if (stat(path, &status) < 0)
        return error_sys(err, "cannot find its device file %s", file->path);
    if (!S_ISCHR(status.st_mode))
        return error_set(err, ENODEV, "%s is not a character device", file->path);
    file->major = major(status.st_rdev);
    file->minor = minor(status.st_rdev);
    return 0;
}

int device_file_assign(const char *root, const char *path, struct gpu *gpu, struct error *err)
{
    str_set(&gpu->file, path);

    struct device_file file = {gpu->file};
    if (device_file_examine(root, &file, err) < 0)
        return -1;
    gpu->major = file.major;
    gpu->minor = file.minor;
    return 0;
}

int device_file_assign_nvidia(const char *root, unsigned minor, struct gpu *gpu, struct error *err)
{
    AUTO_FREE char *path = str_format("/dev/nvidia%u", minor);

    gpu->major = NVIDIA_MAJOR;
    gpu->minor = minor;
    if (device_file_assign(root, path, gpu, err) < 0)
        return error_hint(err, "Make it with `nvidia-modprobe -c %u`; in a container, pass it in.",
                          minor);
    return 0;
}
