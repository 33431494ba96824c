/*
 * The controller's database: load, commit a batch, query history.
 *
 * A connection is used by one thread at a time. Only one connection ever writes or checkpoints,
 * because SQLite before 3.51.3 can otherwise corrupt its write-ahead log.
 */
#pragma once

#include "base/error.h"
#include "model/changes.h"
#include "model/request.h"

struct store;

/* The writing connection to the database in `dir`, which is created or migrated as needed. */
struct store *store_open(const char *dir, struct error *err);
/* A connection for store_history(). Open it after the writing one, and close it before. */
struct store *store_open_reader(const char *dir, struct error *err);
void store_close(struct store *store);

int store_load(struct store *store, struct snapshot *snapshot, struct error *err);
/* All or nothing, and on disk when it returns. */
int store_commit(struct store *store, const struct changes *changes, struct error *err);
/* What a job that has not been forgotten was submitted with. */
int store_load_payload(struct store *store, int64_t job_id, struct payload *payload,
                       struct error *err);

int store_history(struct store *store, const struct job_query *query, struct job_page *page,
                  struct error *err);
