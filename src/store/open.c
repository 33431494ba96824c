/* Opening and closing connections. */
#include <errno.h>
#include <sys/vfs.h>

#include "base/str.h"
#include "store/migrations.h"

enum {
    BUSY_TIMEOUT_MS = 5000
};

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

static struct store *connect_to(const char *dir, int flags, struct error *err)
{
    struct store *store = mem_zeroed(sizeof *store);

    store->path = str_format("%s/berth.db", dir);
    if (sqlite3_open_v2(store->path, &store->db, flags | SQLITE_OPEN_NOMUTEX, NULL) != SQLITE_OK) {
        error_set(err, EIO, "%s: %s", store->path, sqlite3_errmsg(store->db));
        store_close(store);
        return NULL;
    }
    sqlite3_busy_timeout(store->db, BUSY_TIMEOUT_MS);
    return store;
}

struct store *store_open(const char *dir, struct error *err)
{
    int64_t version;

    if (check_local(dir, err) < 0)
        return NULL;

    struct store *store = connect_to(dir, SQLITE_OPEN_READWRITE | SQLITE_OPEN_CREATE, err);
    if (store &&
        (migrations_check(store, &version, err) < 0 ||
         sql_run_script(store, "PRAGMA journal_mode = WAL; PRAGMA synchronous = FULL", err) < 0 ||
         migrations_apply(store, version, err) < 0))
        store_close(TAKE(store));
    return store;
}

struct store *store_open_reader(const char *dir, struct error *err)
{
    return connect_to(dir, SQLITE_OPEN_READONLY, err);
}

void store_close(struct store *store)
{
    if (!store)
        return;
    vec_each (statement, &store->statements)
        sqlite3_finalize(*statement);
    vec_free(&store->statements);
    vec_free(&store->tables);
    sqlite3_close(store->db);
    free(store->path);
    free(store);
}
