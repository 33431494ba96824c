/* Resource limits. */
#pragma once

#include "base/bitmap.h"

/* Raises the soft limit on open files to the hard one. */
void rlimit_raise_open_files(void);
/* The soft limit. */
int64_t rlimit_open_files(void);
/* Sets soft limits, given by RLIMIT_ number with -1 for none, as far as the hard ones allow. */
void rlimit_apply(const struct ints *soft_limits, const struct bitmap *except);
