#include "agent/spares.h"

#include <stdio.h>
#include <sys/stat.h>

#include "base/str.h"
#include "os/file.h"
#include "spool/spool.h"

enum {
    SPARES_MAX = 256
};

static char *path_of(const struct spares *spares, int index)
{
    return str_format("%s/spare-%d", spares->spool, index);
}

void spares_init(struct spares *spares, const char *spool)
{
    *spares = (struct spares){spool};
    for (int index = 0; index < SPARES_MAX; index++) {
        AUTO_FREE char *path = path_of(spares, index);

        file_remove_dir(path, NULL);
    }
}

int spares_take(struct spares *spares, const char *dir, struct error *err)
{
    AUTO_FREE char *path = spares->count ? path_of(spares, --spares->count) : NULL;

    if ((path && rename(path, dir) == 0) || mkdir(dir, 0711) == 0)
        return 0;
    return error_sys(err, "cannot create %s", dir);
}

int spares_give(struct spares *spares, const char *dir, struct error *err)
{
    AUTO_FREE char *path = path_of(spares, spares->count);

    if (spares->count == SPARES_MAX || rename(dir, path) < 0)
        return file_remove_dir(dir, err);
    if (spool_blank_step(path, NULL) < 0)
        return file_remove_dir(path, err);
    spares->count++;
    return 0;
}
