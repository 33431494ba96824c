#include "os/dmem.h"

#include <errno.h>
#include <inttypes.h>

#include "base/str.h"
#include "os/file.h"

void dmem_enable(const char *dir)
{
    AUTO_FREE char *parent = file_parent(dir);
    AUTO_FREE char *path = str_format("%s/cgroup.subtree_control", parent);

    file_put(path, "+dmem", NULL);
}

/* The file has a line for each region, such as "drm/0000:03:00.0/vram0 max". */
int dmem_limit(const char *dir, const char *pci, int64_t mib, struct error *err)
{
    AUTO_FREE char *path = str_format("%s/dmem.max", dir), *text = file_read(path, NULL);
    AUTO_FREE char *wanted = str_format("drm/%s/vram", pci);
    AUTO(strv) lines = {0};
    int regions = 0;

    strv_split(&lines, text ?: "", "\n");
    vec_each (line, &lines) {
        AUTO_FREE char *limit =
            str_format("%.*s %" PRId64, (int)strcspn(*line, " "), *line, mib << 20);

        if (!str_after(*line, wanted))
            continue;
        if (file_put(path, limit, err) < 0)
            return -1;
        regions++;
    }
    return regions ? 0 : error_set(err, ENOTSUP, "%s has no region of %s", path, pci);
}
