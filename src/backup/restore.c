#include "backup/restore.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

#include "backup/archive.h"
#include "backup/caution.h"
#include "base/str.h"
#include "os/clock.h"
#include "os/daemon.h"
#include "os/file.h"
#include "os/identity.h"
#include "store/store.h"

struct restore {
    const struct layout *layout;
    struct manifest manifest;
    struct changes changes;
    char *aside_dir; /* for what is replaced */
};

static void restore_done(struct restore *restore)
{
    manifest_done(&restore->manifest);
    changes_done(&restore->changes);
    free(restore->aside_dir);
}

static char *format_time(int64_t at_ms)
{
    char stamp[sizeof "2000-01-01T00:00:00"] = "";

    strftime(stamp, sizeof stamp, "%FT%T", localtime_r(&(time_t){at_ms / 1000}, &(struct tm){0}));
    return str_copy(stamp);
}

/* Takes the controller's own lock, for good. */
static int claim_state(const struct layout *layout, struct error *err)
{
    AUTO_FREE char *pid_file = layout_pid_file(layout, "controller");
    pid_t controller = daemon_find(pid_file, err);

    if (controller > 0)
        return error_set(err, EBUSY,
                         "the controller is running\nStop it with `berth down`; jobs go on.");
    if (layout_has_joined(layout))
        return error_set(err, EEXIST,
                         "this host has joined a cluster whose controller is elsewhere\n"
                         "Restore it there, or use another --dir.");
    if (controller < 0 || (!layout_has_controller(layout) && layout_create(layout, err) < 0))
        return -1;
    return daemon_lock_dir(layout->state_dir, err);
}

static int write_files(const char *dir, const struct kept_files *files, struct error *err)
{
    vec_each (file, files) {
        AUTO_FREE char *path = str_format("%s/%s", dir, file->name);
        AUTO_FREE char *text = str_format("%s\n", file->text ?: "");

        if (file_make_dirs(dir, 0700, err) < 0 || file_replace(path, text, 0600, true, err) < 0)
            return -1;
    }
    return 0;
}

static int unpack(struct restore *restore, int fd, struct error *err)
{
    const char *dir = restore->layout->restore_dir;
    AUTO_FREE char *path = str_format("%s/" STORE_FILE_NAME, dir);

    file_remove_dir(dir, NULL); /* of a restore that was cut short */
    if (mkdir(dir, 0700) < 0)
        return error_sys(err, "cannot create %s", dir);

    AUTO_CLOSE int database_fd = open(path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
    if (database_fd < 0)
        return error_sys(err, "cannot create %s", path);
    return archive_unpack(fd, database_fd, &restore->manifest, err)
               ?: write_files(dir, &restore->manifest.state, err);
}

/* 0 if the state that is to be replaced cannot tell. */
static int64_t last_job_id_in(const char *dir)
{
    struct store *store = store_open_reader(dir, NULL);
    int64_t id = 0;

    if (store)
        store_last_job_id(store, &id, NULL);
    store_close(store);
    return id;
}

static int make_safe(struct restore *restore, struct error *err)
{
    struct store *store = store_open(restore->layout->restore_dir, err);
    AUTO(snapshot) snapshot = {0};
    int result = store ? store_load(store, &snapshot, err) : -1;

    if (result == 0) {
        restore->changes =
            caution_changes(&snapshot, last_job_id_in(restore->layout->state_dir), clock_wall_ms());
        result = store_commit(store, &restore->changes, err);
    }
    store_close(store);
    return result;
}

/* Not the folders, and not the directory as a whole, which may be a mount point. */
static int move_files(const char *from_dir, const char *to_dir, struct error *err)
{
    AUTO(strv) names = {0};

    if (file_list_dir(from_dir, &names, err) < 0)
        return -1;
    vec_each (name, &names) {
        AUTO_FREE char *from = str_format("%s/%s", from_dir, *name);
        AUTO_FREE char *to = str_format("%s/%s", to_dir, *name);
        struct stat status;

        if (lstat(from, &status) == 0 && !S_ISDIR(status.st_mode) && file_move(from, to, err) < 0)
            return -1;
    }
    return 0;
}

static int exchange(struct restore *restore, struct error *err)
{
    const struct layout *layout = restore->layout;
    AUTO_FREE char *now = format_time(clock_wall_ms());

    restore->aside_dir = str_format("%s/restore-%s-XXXXXX", layout->state_dir, now);
    if (!mkdtemp(restore->aside_dir))
        return error_sys(err, "cannot create a directory in %s", layout->state_dir);

    AUTO_FREE char *replaced = str_format("%s/replaced", restore->aside_dir);
    AUTO_FREE char *conf = str_format("%s/conf", restore->aside_dir);
    if (write_files(conf, &restore->manifest.conf, err) < 0 ||
        file_make_dirs(replaced, 0700, err) < 0 ||
        move_files(layout->state_dir, replaced, err) < 0 ||
        move_files(layout->restore_dir, layout->state_dir, err) < 0)
        return -1;
    return file_remove_dir(layout->restore_dir, err);
}

static void report(const struct restore *restore)
{
    AUTO_FREE char *made = format_time(restore->manifest.made_ms);
    size_t held = 0;

    vec_each (job, &restore->changes.jobs)
        held += job->state == STATE_PENDING;
    printf("Restored the state of %s. What it replaces is in %s/replaced.\n", made,
           restore->aside_dir);
    if (restore->manifest.conf.count)
        printf("The configuration of that time is in %s/conf, and has not been put in force.\n",
               restore->aside_dir);
    printf("  Jobs that were running: %zu. They go on if they still are, and are never requeued.\n"
           "  Jobs that were waiting: %zu. They are held, since they may have run by now.\n"
           "  Jobs and steps that started after the backup will be killed.\n"
           "  The next job's id is %" PRId64 ".\n"
           "Start the cluster with `berth up`.\n",
           restore->changes.jobs.count - held, held, restore->changes.restoration.last_job_id + 1);
}

int restore_backup(const struct layout *layout, const char *path, struct error *err)
{
    AUTO_CLOSE int fd = open(path, O_RDONLY | O_NONBLOCK | O_CLOEXEC);
    AUTO(restore) restore = {layout};

    if (fd < 0)
        return error_sys(err, "cannot open it");
    if (claim_state(layout, err) < 0)
        return -1;

    IN_GUISE_OF(layout->owner);
    bool was_cut_short = access(layout->restore_dir, F_OK) == 0;
    if (unpack(&restore, fd, err) < 0 || make_safe(&restore, err) < 0) {
        if (!was_cut_short)
            file_remove_dir(layout->restore_dir, NULL);
        return error_hint(err, "Nothing was changed.");
    }
    if (exchange(&restore, err) < 0)
        return error_hint(err, "Put that right, and restore it again.");
    report(&restore);
    return 0;
}
