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

#define STORE_FILE_NAME "berth.db"

struct store;

/*
 * The writing connection to the database in `dir`, which is created or migrated as needed. Damage
 * is found only in what is read. A connection that commits nothing leaves the files as they were.
 */
struct store *store_open(const char *dir, struct error *err);
/* What store_open() checks before SQLite can hide it. Only while nothing writes there. */
int store_check_files(const char *dir, struct error *err);
/* A connection for store_history(). Open it after the writing one, and close it before. */
struct store *store_open_reader(const char *dir, struct error *err);
void store_close(struct store *store);

int store_load(struct store *store, struct snapshot *snapshot, struct error *err);
/* The highest id that may have been given out. */
int store_last_job_id(struct store *store, int64_t *id, struct error *err);
/* All or nothing, and on disk when it returns. */
int store_commit(struct store *store, const struct changes *changes, struct error *err);
/* Call after commits. Fails once the disk is full, while there is still room for some more. */
int store_reserve(struct store *store, struct error *err);
/* After a commit has failed: whether one of a fair size would work now. */
int store_probe(struct store *store, struct error *err);
/* Writes one moment of the database to the empty file at `path`, and checks all of its pages. */
int store_copy(struct store *store, const char *path, struct error *err);
/* What a job that has not been forgotten was submitted with. */
int store_load_payload(struct store *store, int64_t job_id, struct payload *payload,
                       struct error *err);

struct purge_search {
    int64_t before_ms; /* for jobs that ended before then, and have been forgotten */
    int64_t after_id;  /* how far it has got */
    struct ints found;
};

/*
 * Adds a slice to `found`, which has to be purged before the next call. Returns whether there may
 * be more, or -1.
 */
int store_find_old(struct store *store, struct purge_search *search, struct error *err);

int store_history(struct store *store, const struct job_query *query, struct packed_page *page,
                  struct error *err);
