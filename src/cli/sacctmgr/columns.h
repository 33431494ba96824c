/* sacctmgr's columns. A row's item is a struct entry. */
#pragma once

#include "cli/output/column.h"

extern const struct column sacctmgr_columns[];

/* The one that has this name, or else the first whose name starts so. Or NULL. */
const struct column *sacctmgr_column(const char *name);
