/* The database's schema, as the steps that lead to it. */
#pragma once

#include "store/sql.h"

/* Reads the schema's version, and refuses a database that is not ours or is a newer Berth's. */
int migrations_check(struct store *store, int64_t *version, struct error *err);
/* Brings a database from `version` to the current one. */
int migrations_apply(struct store *store, int64_t version, struct error *err);
