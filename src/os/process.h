/* Finding processes without the help of a cgroup. */
#pragma once

#include "base/vec.h"

/* Whether a program of this name is above the process. */
bool process_descends_from(int64_t pid, const char *program);

/* Every process below this one. For a subreaper, that is all that it started and they started. */
struct ints process_descendants(void);
