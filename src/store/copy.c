/* Copying a database that is in use. */
#include <errno.h>

#include "base/str.h"
#include "store/sql.h"

/* In one step, which reads one snapshot and holds up no writer. */
static int copy_pages(struct store *from, struct store *to, struct error *err)
{
    sqlite3_backup *copy = sqlite3_backup_init(to->db, "main", from->db, "main");

    if (!copy)
        return sql_fail(to, sqlite3_errcode(to->db), err);

    int status = sqlite3_backup_step(copy, -1);
    sqlite3_backup_finish(copy);
    if (status == SQLITE_DONE)
        return 0;
    return sql_fail(status == SQLITE_CORRUPT || status == SQLITE_NOTADB ? from : to, status, err);
}

static int check_pages(struct store *copy, const char *original, struct error *err)
{
    AUTO(query) query = query_new(copy, "PRAGMA quick_check(1)");
    const char *verdict = query_next(&query) ? (const char *)sqlite3_column_text(query.statement, 0)
                                             : sqlite3_errmsg(copy->db);

    if (str_equal(verdict, "ok"))
        return 0;
    return error_set(err, EBADMSG, "%s is damaged: %s\nKeep the backups that you have.", original,
                     verdict);
}

int store_copy(struct store *store, const char *path, struct error *err)
{
    struct store *copy = sql_connect(path, SQLITE_OPEN_READWRITE, err);

    if (!copy)
        return -1;

    int result = sql_run_script(copy, "PRAGMA journal_mode = OFF; PRAGMA synchronous = OFF", err)
                     ?: copy_pages(store, copy, err)
                     ?: check_pages(copy, store->path, err)
                     ?: sql_run_script(copy, "PRAGMA journal_mode = DELETE", err);
    store_close(copy);
    return result;
}
