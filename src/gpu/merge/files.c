#include <sys/stat.h>
#include <sys/sysmacros.h>

#include "base/str.h"
#include "gpu/merge.h"

static void examine(struct device_files *existing, const char *path)
{
    struct stat status;

    if (device_files_find(existing, path) || stat(path, &status) < 0)
        return;

    dev_t number = S_ISCHR(status.st_mode) ? status.st_rdev : 0;
    *vec_push(existing) = (struct device_file){str_copy(path), major(number), minor(number)};
}

struct device_files merge_examine_files(const struct node_setup *setup)
{
    struct device_files existing = {0};

    vec_each (line, &setup->gres_lines)
        vec_each (path, &line->files)
            examine(&existing, *path);
    return existing;
}
