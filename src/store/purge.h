#pragma once

#include "store/sql.h"

/* Deletes all that history has of the job. */
int purge_job(struct store *store, int64_t id, struct error *err);
