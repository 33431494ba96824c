#pragma once

#include "cli/output/column.h"

/* In Slurm's order, which decides what an abbreviation means. */
extern const struct column sacct_columns[];

/* The state that accounting gives a job. It knows no COMPLETING. */
enum state sacct_state_of(const struct job *job);
