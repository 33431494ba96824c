/* A connection and its statements, for the store's own files. */
#pragma once

#include <sqlite3.h>

#include "store/store.h"

struct store {
    sqlite3 *db;
    char *path;
    VEC(sqlite3_stmt *) statements; /* each is prepared once */
    VEC(struct table_sql) tables;   /* rows.c's */
    int64_t reserved_bytes;         /* these two are room.c's */
    int64_t log_pages;
};

/* The statement that writes a row of a table, or reads some. */
struct table_sql {
    const char *table; /* a literal; for reading, with its clauses */
    bool puts;
    sqlite3_stmt *statement;
};

struct store *sql_connect(const char *path, int flags, struct error *err);
const char *sql_log_path(const struct store *store);
/* For the connection that writes: has it checkpoint as it goes. */
void sql_limit_log(struct store *store);
/* Puts SQLite's `status` into words. Damage is EBADMSG. */
int sql_fail(const struct store *store, int status, struct error *err);
/* For an error that tells of damage. */
int sql_advise_restoring(struct error *err);

/* A statement in use. The first failure sticks, so that only the last call needs checking. */
struct query {
    struct store *store;
    sqlite3_stmt *statement;
    int bound;  /* parameters so far */
    int status; /* SQLite's */
};

struct query query_new(struct store *store, const char *sql);
void query_done(struct query *query);

/* Each binds the next parameter. Text and blobs must outlive the query; NULL text is SQL's NULL. */
void query_int(struct query *query, int64_t number);
void query_text(struct query *query, const char *text);
void query_blob(struct query *query, const void *bytes, size_t length);
/* Takes ownership of `bytes`. */
void query_owned(struct query *query, char *bytes, size_t length, bool as_text);

/* Starts over, with `number` as the first parameter. */
void query_again(struct query *query, int64_t number);

/* Whether there is another row. After the last, query_check() tells the end from a failure. */
bool query_next(struct query *query);
int query_check(const struct query *query, struct error *err);
/* For a statement that gives no rows. */
int query_run(struct query *query, struct error *err);

/* Statements with no parameters. */
int sql_run(struct store *store, const char *sql, struct error *err);
int sql_run_script(struct store *store, const char *script, struct error *err);
int sql_number(struct store *store, const char *sql, int64_t *number, struct error *err);
/* Commits if `result` is 0, else rolls back. Returns how it all went. */
int sql_end_transaction(struct store *store, int result, struct error *err);
