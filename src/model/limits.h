/* Resource limits under Slurm's names, as --propagate and PropagateResourceLimits list them. */
#pragma once

#include "base/bitmap.h"
#include "base/error.h"

/* By RLIMIT_ number: those that a list such as "CORE,NOFILE", "ALL" or "NONE" names, or does not.
 */
struct bitmap limits_select(const char *list, bool named);
int limits_check(const char *list, struct error *err);
