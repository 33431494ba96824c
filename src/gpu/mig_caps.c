#include "gpu/mig_caps.h"

#include <errno.h>
#include <stdio.h>

#include "base/str.h"
#include "gpu/device_file.h"
#include "os/file.h"

/* Its lines are like "gpu0/gi1/ci0/access 13". */
#define TABLE "/proc/driver/nvidia-caps/mig-minors"
#define FILE_PREFIX "/dev/nvidia-caps/nvidia-cap"

char *mig_caps_read(struct error *err)
{
    AUTO_FREE char *text = file_read(TABLE, err);

    return text ? str_format("\n%s\n", text) : NULL;
}

static int add_file(const char *table, const char *instance, struct gpu *slice, struct error *err)
{
    AUTO_FREE char *key = str_format("\n%s/access ", instance);
    const char *line = strstr(table, key);

    if (!line)
        return error_set(err, ENOENT, TABLE " does not list %s\nReload the nvidia modules.",
                         instance);

    struct device_file *file = vec_push(&slice->more_files);
    file->path = str_format(FILE_PREFIX "%ld", strtol(line + strlen(key), NULL, 10));
    if (device_file_examine("", file, err) == 0)
        return 0;

    AUTO_FREE char *source = mig_caps_source(table, file->path);
    return error_hint(err, "Make it with `nvidia-modprobe -f %s`.", source ?: "FILE");
}

int mig_caps_assign(const char *table, unsigned gpu, unsigned gpu_instance,
                    unsigned compute_instance, struct gpu *slice, struct error *err)
{
    AUTO_FREE char *outer = str_format("gpu%u/gi%u", gpu, gpu_instance);
    AUTO_FREE char *inner = str_format("%s/ci%u", outer, compute_instance);
    int result = add_file(table, outer, slice, err);

    return add_file(table, inner, slice, result < 0 ? NULL : err) ?: result;
}

char *mig_caps_source(const char *table, const char *path)
{
    AUTO_FREE char *key = str_format("/access %s\n", str_after(path, FILE_PREFIX) ?: "?");
    const char *end = strstr(table, key);

    if (!end)
        return NULL;

    const char *gpu = (char *)memrchr(table, '\n', (size_t)(end - table)) + 1;
    const char *instance = strchr(gpu, '/');
    return str_format("/proc/driver/nvidia/capabilities/%.*s/mig%.*s/access", (int)(instance - gpu),
                      gpu, (int)(end - instance), instance);
}
