#include "gpu/drm_files.h"

#include "base/str.h"
#include "gpu/device_file.h"
#include "gpu/sysfs.h"

void drm_files_assign(const char *root, const char *render_node, struct gpu *gpu)
{
    AUTO_FREE char *path = str_format("/dev/dri/%s", render_node);
    AUTO_FREE char *dir = str_format("%s/sys/class/drm/%s", root, render_node);
    AUTO(strv) siblings = sysfs_list(dir, "device/drm");
    AUTO(error) err = {0};

    if (device_file_assign(root, path, gpu, &err) < 0) {
        error_append(&err, "The kernel makes it in devtmpfs; in a container, pass it in.");
        gpu->problem = TAKE(err.text);
    }
    vec_each (name, &siblings) {
        AUTO(device_file) card = {str_format("/dev/dri/%s", *name)};

        if (str_after(*name, "card") && device_file_examine(root, &card, NULL) == 0)
            *vec_push(&gpu->more_files) = TAKE(card);
    }
}
