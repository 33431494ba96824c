#pragma once

#include "cli/output/column.h"

/* They read a row's partition, its nodes and the first of those, which is zeroed if it has none. */
extern const struct column sinfo_columns[];
