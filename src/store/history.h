/*
 * History is read in order of id, but chosen by time. So the indexes on time divide it into blocks
 * of ids, and one probe tells whether a block has anything of interest.
 *
 * SQLite uses an index on an expression only where a query has the very same one.
 */
#pragma once

#include "store/sql.h"

enum {
    JOB_BLOCK_IDS = 1 << 13
};

#define JOB_BLOCK "(id >> 13)"
/* When a job ended, where one that has not comes after all times. */
#define JOB_END "(CASE end_ms WHEN 0 THEN 9223372036854775807 ELSE end_ms END)"

/* Finds the block of the first job after that id. Returns whether there is one, or -1. */
int history_next_block(struct store *store, int64_t after_id, int64_t *block, struct error *err);

static inline int64_t history_last_of_block(int64_t block)
{
    return block * JOB_BLOCK_IDS + (JOB_BLOCK_IDS - 1);
}
