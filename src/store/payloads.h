/* What jobs were submitted with. A script or an environment that many share is stored once. */
#pragma once

#include "store/sql.h"

int payloads_add(struct store *store, const struct new_job *job, struct error *err);
int payloads_remove(struct store *store, int64_t job_id, struct error *err);
