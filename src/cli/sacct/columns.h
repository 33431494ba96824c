#pragma once

#include "cli/output/column.h"

/* In Slurm's order, which decides what an abbreviation means. */
extern const struct column sacct_columns[];
