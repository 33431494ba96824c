/*
 * A backup's file: an SQLite database, a manifest in JSON, and a seal with their lengths and a hash
 * of both. SQLite ignores what follows its last page, so `sqlite3 FILE` can read the history.
 */
#pragma once

#include "base/error.h"
#include "base/record.h"

struct kept_file {
    char *name;
    char *text;
};
RECORD(kept_file);

struct kept_files {
    VEC_OF(struct kept_file);
};

struct manifest {
    int64_t made_ms;
    struct kept_files state; /* what is beside the database */
    struct kept_files conf;  /* the admin's files, to copy from if those are lost as well */
};
RECORD(manifest);

/* Completes a file that holds the database, and syncs it. */
int archive_seal(int fd, const struct manifest *manifest, struct error *err);
/* Whether the file ends as a backup does. It may still be damaged. */
bool archive_is_sealed(int fd);
/* Checks every byte, and writes the database to `database_fd`. */
int archive_unpack(int fd, int database_fd, struct manifest *manifest, struct error *err);
