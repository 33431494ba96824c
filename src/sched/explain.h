/* Placement's verdicts in words. */
#pragma once

#include "sched/place.h"

/* "asks for 4 GPUs, but `owner` has 2", to follow the name of whoever asks. */
char *explain_shortfall(const struct shortfall *shortfall, const char *owner);
/* For a node's shortfall: "; " and what could be asked for instead or where to look, or "". */
char *explain_advice(const struct shortfall *shortfall, const struct inventory *inventory);
/* "the job needs 8 GPUs, and 2 are `how`, so it lacks 6". */
char *explain_lack(const struct shortfall *shortfall, const char *how);
/* "45 minutes", "3 hours 5 minutes" or "2 days 4 hours". */
char *explain_duration(int64_t ms);
