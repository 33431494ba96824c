/*
 * berth-backup backup|restore FILE DIR CONF: what `berth backup` and `berth restore` become. It has
 * only its caller's rights. DIR and CONF may be empty.
 */
#include <errno.h>
#include <stdio.h>
#include <sys/stat.h>

#include "backup/restore.h"
#include "backup/save.h"
#include "base/str.h"
#include "base/strv.h"
#include "base/tell.h"

static int run(int argc, char **argv, struct error *err)
{
    AUTO(layout) layout = {0};
    struct stat status;

    if (argc != 5)
        return error_set(err, EINVAL, "`berth backup` and `berth restore` start this program");

    const char *path = argv[2], *conf = *argv[4] ? argv[4] : NULL;
    if (layout_init(&layout, *argv[3] ? argv[3] : NULL, err) < 0)
        return -1;
    if (stat(layout.state_dir, &status) == 0)
        layout_entrust(&layout, status.st_uid);
    if (str_equal(argv[1], "restore"))
        return restore_backup(&layout, path, err) < 0 ? error_wrap(err, "cannot restore %s", path)
                                                      : 0;
    if (save_backup(&layout, conf ?: layout.default_conf, path, err) < 0)
        return error_wrap(err, "cannot make the backup %s", path);
    printf("Saved the state in %s. It holds the cluster's key and users' environments.\n", path);
    return 0;
}

int main(int argc, char **argv)
{
    AUTO(error) err = {0};

    umask(022);
    return run(argc, argv, &err) < 0 ? tell_failure(err.text) : 0;
}
