/* Finding processes without the help of a cgroup. */
#pragma once

#include "base/vec.h"

/* Every process below this one. For a subreaper, that is all that it started and they started. */
struct ints process_descendants(void);
