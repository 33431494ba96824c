#include "store/sql.h"

#include <errno.h>

#include "base/crash.h"
#include "base/str.h"

struct query query_new(struct store *store, const char *sql)
{
    struct query query = {store};

    vec_each (statement, &store->statements)
        if (str_equal(sqlite3_sql(*statement), sql))
            return (struct query){store, *statement};
    query.status =
        sqlite3_prepare_v3(store->db, sql, -1, SQLITE_PREPARE_PERSISTENT, &query.statement, NULL);
    if (query.statement)
        *vec_push(&store->statements) = query.statement;
    return query;
}

void query_done(struct query *query)
{
    if (!query->statement)
        return;
    sqlite3_reset(query->statement);
    sqlite3_clear_bindings(query->statement);
}

static void note(struct query *query, int status)
{
    query->status = query->status ?: status;
}

void query_int(struct query *query, int64_t number)
{
    note(query, sqlite3_bind_int64(query->statement, ++query->bound, number));
}

void query_text(struct query *query, const char *text)
{
    note(query, sqlite3_bind_text(query->statement, ++query->bound, text, -1, SQLITE_STATIC));
}

void query_blob(struct query *query, const void *bytes, size_t length)
{
    note(query,
         sqlite3_bind_blob64(query->statement, ++query->bound, bytes, length, SQLITE_STATIC));
}

void query_owned(struct query *query, char *bytes, size_t length, bool as_text)
{
    sqlite3_stmt *statement = query->statement;
    int at = ++query->bound;

    note(query, as_text ? sqlite3_bind_text64(statement, at, bytes, length, free, SQLITE_UTF8)
                        : sqlite3_bind_blob64(statement, at, bytes, length, free));
}

bool query_next(struct query *query)
{
    if (query->status)
        return false;

    int status = sqlite3_step(query->statement);
    if (status != SQLITE_ROW)
        query->status = status;
    return status == SQLITE_ROW;
}

/* SQLite does not pass on the errno of a commit, but its file remembers it. */
static int system_cause(const struct store *store)
{
    sqlite3_file *log = NULL;
    int code = sqlite3_system_errno(store->db);

    if (!code && !sqlite3_file_control(store->db, "main", SQLITE_FCNTL_JOURNAL_POINTER, &log) &&
        log && log->pMethods)
        log->pMethods->xFileControl(log, SQLITE_FCNTL_LAST_ERRNO, &code);
    return code;
}

int sql_advise_restoring(struct error *err)
{
    return error_hint(err, "Restore it from a backup with `berth restore FILE`, or move berth.db* "
                           "away to start with no jobs or history.");
}

int sql_fail(const struct store *store, int status, struct error *err)
{
    const char *cause =
        sqlite3_errcode(store->db) == status ? sqlite3_errmsg(store->db) : sqlite3_errstr(status);
    int code = status == SQLITE_IOERR || status == SQLITE_CANTOPEN ? system_cause(store) : 0;

    if (code)
        return error_set(err, EIO, "%s: %s: %s", store->path, cause, strerror(code));
    if (status != SQLITE_CORRUPT && status != SQLITE_NOTADB)
        return error_set(err, EIO, "%s: %s", store->path, cause);
    error_set(err, EBADMSG, "%s: %s", store->path, cause);
    return sql_advise_restoring(err);
}

int query_check(const struct query *query, struct error *err)
{
    bool good = query->status == SQLITE_OK || query->status == SQLITE_DONE;

    return good ? 0 : sql_fail(query->store, query->status, err);
}

int query_run(struct query *query, struct error *err)
{
    query_next(query);
    return query_check(query, err);
}

int sql_run(struct store *store, const char *sql, struct error *err)
{
    AUTO(query) query = query_new(store, sql);

    return query_run(&query, err);
}

int sql_run_script(struct store *store, const char *script, struct error *err)
{
    int status = sqlite3_exec(store->db, script, NULL, NULL, NULL);

    return status ? sql_fail(store, status, err) : 0;
}

int sql_number(struct store *store, const char *sql, int64_t *number, struct error *err)
{
    AUTO(query) query = query_new(store, sql);

    *number = query_next(&query) ? sqlite3_column_int64(query.statement, 0) : 0;
    return query_check(&query, err);
}

int sql_end_transaction(struct store *store, int result, struct error *err)
{
    crash_point("controller/in-transaction");
    if (result == 0 && sql_run(store, "COMMIT", err) == 0)
        return 0;
    sql_run(store, "ROLLBACK", NULL); /* SQLite may have done so already */
    return -1;
}

void query_again(struct query *query, int64_t number)
{
    query_done(query);
    query->bound = 0;
    if (query->status == SQLITE_DONE)
        query->status = SQLITE_OK;
    query_int(query, number);
}
