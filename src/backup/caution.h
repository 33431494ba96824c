/*
 * A backup does not know what happened after it. These changes see to it that no job runs a second
 * time unasked, that no id is given out twice, and that no token is good again.
 */
#pragma once

#include "model/changes.h"

/* Takes what it changes out of the snapshot. `last_job_id` is the highest known from elsewhere. */
struct changes caution_changes(struct snapshot *snapshot, int64_t last_job_id, int64_t now_ms);
