/* Messages on standard error in Slurm's form: "sbatch: error: ...". */
#pragma once

#include "base/error.h"

/* Each line of the message gets the prefix, and has its control characters replaced. */
void say(const char *format, ...) PRINTF_LIKE(1, 2);
/* Returns 1, the usual exit status. */
int say_error(const char *format, ...) PRINTF_LIKE(1, 2);
