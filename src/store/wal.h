/*
 * The write-ahead log, as a file. SQLite takes the first bad byte in it for the place where the
 * power was cut, and drops what follows without a word, however many commits that is.
 */
#pragma once

#include "base/error.h"

/* Fails if commits that were on disk can no longer be read. There need not be a log. */
int wal_check(const char *path, struct error *err);
