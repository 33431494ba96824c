/* sstat's fields. In its rows, a step's `end.usage` is what has been used so far. */
#pragma once

#include "cli/output/column.h"

extern const struct column sstat_columns[];
