/* How long the log may grow, and whether the disk will take more. */
#include <errno.h>
#include <fcntl.h>
#include <sys/stat.h>

#include "store/sql.h"

enum {
    RESERVE_BYTES = 8 << 20, /* for some hundreds of commits */
    RESERVE_STEP_BYTES = 1 << 20,
    LOG_COMMITS = 50,
    LOG_MIN_PAGES = 500,
    LOG_MAX_PAGES = 4000,
};

/* A checkpoint that works lets the log start over. */
static void empty_log(struct store *store)
{
    sqlite3_wal_checkpoint_v2(store->db, NULL, SQLITE_CHECKPOINT_PASSIVE, NULL, NULL);
}

/*
 * To write over the log is quicker than to lengthen it, which also has to sync its size, so small
 * commits keep it short. Large ones get a long log, in which more of them share a page's copy into
 * the database.
 */
static int on_commit(void *owner, sqlite3 *db, const char *name, int pages)
{
    struct store *store = owner;
    int64_t added = pages - (pages > store->log_pages ? store->log_pages : 0);

    (void)db, (void)name;
    store->log_pages = pages;
    if (pages >= MIN(MAX(LOG_COMMITS * added, LOG_MIN_PAGES), LOG_MAX_PAGES))
        empty_log(store);
    return SQLITE_OK;
}

void sql_limit_log(struct store *store)
{
    sqlite3_wal_hook(store->db, on_commit, store);
}

/*
 * Commits go to the log, which grows when the database cannot. Blocks past its end are its alone,
 * unlike those of a spare file, which whatever filled the disk would take as soon as it was let go.
 */
int store_reserve(struct store *store, struct error *err)
{
    const char *path = sql_log_path(store);
    struct stat status;

    if (stat(path, &status) < 0 || status.st_size + RESERVE_BYTES <= store->reserved_bytes)
        return 0;

    AUTO_CLOSE int fd = open(path, O_WRONLY | O_CLOEXEC); /* SQLite has no lock on this one */
    off_t wanted = status.st_size + RESERVE_BYTES + RESERVE_STEP_BYTES;
    if (fd >= 0 && fallocate(fd, FALLOC_FL_KEEP_SIZE, 0, wanted) < 0 &&
        (errno == ENOSPC || errno == EDQUOT)) {
        error_sys(err, "cannot keep %d MiB in reserve for %s", RESERVE_BYTES >> 20, store->path);
        empty_log(store); /* SQLite would wait until it was longer than the reserve */
        return -1;
    }
    store->reserved_bytes = wanted;
    return 0;
}

int store_probe(struct store *store, struct error *err)
{
    empty_log(store);
    return sql_run(store, "REPLACE INTO document (name, json) VALUES ('probe', zeroblob(1 << 18))",
                   err)
               ?: sql_run(store, "DELETE FROM document WHERE name = 'probe'", err);
}
