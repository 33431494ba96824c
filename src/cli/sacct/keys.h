#pragma once

#include "cli/output/document.h"

/* A job in --json, with these of its steps. */
json_t *sacct_job_object(const struct row *job_row, const struct rows *steps);
