#include "backup/save.h"

#include <errno.h>
#include <fcntl.h>
#include <fnmatch.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

#include "backup/archive.h"
#include "base/str.h"
#include "os/clock.h"
#include "os/daemon.h"
#include "os/file.h"
#include "os/identity.h"
#include "store/store.h"

static int keep(struct kept_files *files, const char *dir, const char *name, struct error *err)
{
    AUTO_FREE char *path = str_format("%s/%s", dir, name);
    struct stat status;

    if (stat(path, &status) < 0 || !S_ISREG(status.st_mode))
        return 0;

    char *text = file_read(path, err);
    if (!text)
        return -1;
    *vec_push(files) = (struct kept_file){str_copy(name), text};
    return 0;
}

static int keep_state(struct kept_files *files, const struct layout *layout, struct error *err)
{
    IN_GUISE_OF(layout->owner);
    const char *dir = layout->state_dir;
    AUTO(strv) names = {0};
    int result = file_list_dir(dir, &names, err);

    vec_each (name, &names)
        if (!str_after(*name, STORE_FILE_NAME))
            result = result ?: keep(files, dir, *name, err);
    return result;
}

/* One that cannot be read, as slurmdbd.conf often cannot, is not one that Berth uses. */
static void keep_conf(struct kept_files *files, const char *conf)
{
    AUTO_FREE char *dir = file_parent(conf);
    AUTO(strv) names = {0};

    file_list_dir(dir, &names, NULL);
    vec_each (name, &names)
        if (fnmatch("*.conf", *name, 0) == 0 || str_equal(*name, basename(conf)))
            keep(files, dir, *name, NULL);
}

static int check_target(const struct layout *layout, const char *path, struct error *err)
{
    AUTO_FREE char *parent = file_parent(path), *dir = realpath(parent, NULL);
    AUTO_FREE char *state_dir = realpath(layout->state_dir, NULL);
    struct stat status;

    if (dir && str_equal(dir, state_dir))
        return error_set(err, EINVAL, "it would be in the state itself\nKeep it on another disk.");
    if (lstat(path, &status) < 0)
        return 0;
    if (!S_ISREG(status.st_mode))
        return error_set(err, EINVAL, "it exists, and is not a plain file\nName the file itself.");

    AUTO_CLOSE int fd = open(path, O_RDONLY | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC);
    if (fd < 0)
        return error_sys(err, "it exists, and cannot be read");
    if (status.st_size && !archive_is_sealed(fd))
        return error_set(err, EEXIST,
                         "it exists, and is not a backup\nRemove it, or choose another name.");
    return 0;
}

/* A controller that runs has checked them itself, and its writing could pass for damage. */
static int check_if_stopped(const struct layout *layout, struct error *err)
{
    AUTO_FREE char *pid_file = layout_pid_file(layout, "controller");

    return daemon_find(pid_file, NULL) == 0 ? store_check_files(layout->state_dir, err) : 0;
}

static int copy_database(const char *state_dir, const char *path, struct error *err)
{
    struct store *store = store_open_reader(state_dir, err);
    int result = store ? store_copy(store, path, err) : -1;

    store_close(store);
    return result;
}

int save_backup(const struct layout *layout, const char *conf, const char *path, struct error *err)
{
    AUTO(manifest) manifest = {clock_wall_ms()};
    AUTO_FREE char *draft = str_format("%s.XXXXXX", path);

    if (!layout_has_controller(layout))
        return error_set(err, ENOENT,
                         "%s holds no database\nRun this on the controller's host, as root or "
                         "whoever started the cluster, and with its --dir.",
                         layout->state_dir);
    if (check_target(layout, path, err) < 0 || check_if_stopped(layout, err) < 0 ||
        keep_state(&manifest.state, layout, err) < 0)
        return -1;
    if (conf)
        keep_conf(&manifest.conf, conf);

    AUTO_CLOSE int fd = mkostemp(draft, O_CLOEXEC);
    if (fd < 0)
        return error_sys(err, "cannot create it");
    if (copy_database(layout->state_dir, draft, err) == 0 &&
        archive_seal(fd, &manifest, err) == 0 && file_move(draft, path, err) == 0)
        return 0;
    unlink(draft);
    return -1;
}
