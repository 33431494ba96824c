/*
 * Records as rows. Each field is a column, and a nested record's are named like `spec_name`.
 * A record within that, or a list of records, is one column of JSON.
 */
#pragma once

#include "base/buf.h"
#include "store/sql.h"

/* Inserts the record into `table`, in place of any row with the same key. */
int row_put(struct store *store, const char *table, const struct schema *schema, const void *record,
            struct error *err);

/* "SELECT <the record's columns> FROM `rest`". That is kept, so it has to be a literal. */
struct query row_select(struct store *store, const struct schema *schema, const char *rest);
/* Reads the query's current row into a zeroed record. */
void row_read(struct query *query, const struct schema *schema, void *record);
/* Appends every row that the query has left to `list`, a VEC of records. */
int row_read_all(struct query *query, const struct schema *schema, void *list, struct error *err);

/* A list of strings as one value: each of them followed by a NUL. */
struct buf row_pack_strings(const struct strv *strings);
void row_unpack_strings(const char *bytes, size_t length, struct strv *strings);
