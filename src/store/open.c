/* Opening and closing connections. */
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <sys/stat.h>
#include <sys/vfs.h>
#include <unistd.h>

#include "base/str.h"
#include "store/migrations.h"
#include "store/wal.h"

enum {
    BUSY_TIMEOUT_MS = 5000
};

/* The jobs of a large cluster end in any order, and the cache holds the indexes' pages for them. */
#define WRITER_SETTINGS \
    "PRAGMA journal_mode = WAL; PRAGMA synchronous = FULL; PRAGMA cache_size = -12000"

/* SQLite's write-ahead log needs shared memory and locks that these do not give reliably. */
static const struct {
    uint32_t magic;
    const char *name;
} network_file_systems[] = {
    {0x00006969, "NFS"},    {0xff534d42, "CIFS"},  {0xfe534d42, "SMB"},    {0x00c36400, "CephFS"},
    {0x0bd00bd0, "Lustre"}, {0x47504653, "GPFS"},  {0x19830326, "BeeGFS"}, {0x5346414f, "AFS"},
    {0x6b414653, "AFS"},    {0xaad7aaea, "PanFS"},
};

static int check_local(const char *dir, struct error *err)
{
    struct statfs status;

    if (statfs(dir, &status) < 0)
        return error_sys(err, "cannot examine %s", dir);
    for (size_t i = 0; i < COUNT_OF(network_file_systems); i++)
        if ((uint32_t)status.f_type == network_file_systems[i].magic)
            return error_set(
                err, ENOTSUP,
                "%s is on %s, where the database could be damaged\n"
                "Choose a directory on a local disk, as in --dir /var/tmp/berth-$USER.",
                dir, network_file_systems[i].name);
    return 0;
}

static off_t size_of(const char *path)
{
    struct stat status;

    return path && stat(path, &status) == 0 ? status.st_size : 0;
}

/* What SQLite would not complain of, and would destroy the evidence for. */
int store_check_files(const char *dir, struct error *err)
{
    AUTO_FREE char *path = str_format("%s/" STORE_FILE_NAME, dir),
                   *log = str_format("%s-wal", path);

    if (size_of(log) && !size_of(path))
        error_set(err, EBADMSG, "%s is empty or missing, but its write-ahead log is not", path);
    else if (access(path, F_OK) == 0 && !size_of(path))
        error_set(err, EBADMSG, "%s is empty", path);
    else if (wal_check(log, err) == 0)
        return 0;
    return sql_advise_restoring(err);
}

/* SQLite would open it for reading, and the first commit would fail. */
static int check_writable(const char *path, struct error *err)
{
    if (faccessat(AT_FDCWD, path, W_OK, AT_EACCESS) == 0 || errno == ENOENT)
        return 0;
    error_sys(err, "cannot write to %s", path);
    return error_hint(err,
                      "Make it writable; if the kernel has made its disk read-only, see dmesg.");
}

struct store *sql_connect(const char *path, int flags, struct error *err)
{
    struct store *store = mem_zeroed(sizeof *store);

    store->path = str_copy(path);

    int status = sqlite3_open_v2(path, &store->db, flags | SQLITE_OPEN_NOMUTEX, NULL);
    if (status != SQLITE_OK) {
        sql_fail(store, status, err);
        store_close(store);
        return NULL;
    }
    sqlite3_busy_timeout(store->db, BUSY_TIMEOUT_MS);
    return store;
}

const char *sql_log_path(const struct store *store)
{
    const char *name = sqlite3_db_filename(store->db, "main");

    return name ? sqlite3_filename_wal(name) : NULL;
}

/* Under another name, so that an empty file is never what a crash leaves, and always damage. */
static int create(const char *path, struct error *err)
{
    AUTO_FREE char *draft = str_format("%s.new", path);

    unlink(draft);

    struct store *store = sql_connect(draft, SQLITE_OPEN_READWRITE | SQLITE_OPEN_CREATE, err);
    int result = store ? sql_run_script(store, "PRAGMA journal_mode = WAL", err) : -1;
    store_close(store);
    return result ?: rename(draft, path) < 0 ? error_sys(err, "cannot create %s", path) : 0;
}

struct store *store_open(const char *dir, struct error *err)
{
    AUTO_FREE char *path = str_format("%s/" STORE_FILE_NAME, dir);
    int64_t version;

    if (check_local(dir, err) < 0 || check_writable(dir, err) < 0 ||
        check_writable(path, err) < 0 || store_check_files(dir, err) < 0 ||
        (!size_of(path) && create(path, err) < 0))
        return NULL;

    struct store *store = sql_connect(path, SQLITE_OPEN_READWRITE, err);
    if (store && (migrations_check(store, &version, err) < 0 ||
                  sql_run_script(store, WRITER_SETTINGS, err) < 0 ||
                  migrations_apply(store, version, err) < 0))
        store_close(TAKE(store));
    if (store)
        sql_limit_log(store);
    return store;
}

struct store *store_open_reader(const char *dir, struct error *err)
{
    AUTO_FREE char *path = str_format("%s/" STORE_FILE_NAME, dir);

    return sql_connect(path, SQLITE_OPEN_READONLY, err);
}

/* Closing moves the log into the database. One that was refused has to be left as it was found. */
static void spare_if_unchanged(struct store *store)
{
    if (store->db && !sqlite3_total_changes(store->db) && size_of(sql_log_path(store)))
        sqlite3_db_config(store->db, SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, 1, NULL);
}

void store_close(struct store *store)
{
    if (!store)
        return;
    vec_each (statement, &store->statements)
        sqlite3_finalize(*statement);
    vec_free(&store->statements);
    vec_free(&store->tables);
    spare_if_unchanged(store);
    sqlite3_close(store->db);
    free(store->path);
    free(store);
}
