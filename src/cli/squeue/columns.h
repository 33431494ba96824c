#pragma once

#include "cli/output/column.h"

extern const struct column squeue_job_columns[];
extern const struct column squeue_step_columns[];
