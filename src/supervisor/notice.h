/* Telling the user something on the step's standard error. */
#pragma once

#include "supervisor/supervisor.h"

/* Users' scripts and tools look for these lines under Slurm's name. */
#define NOTICE_PREFIX "slurmstepd: error: "

void notice_give(struct supervisor *supervisor, const char *format, ...) PRINTF_LIKE(2, 3);
/* As it is: with no prefix, and with its own newline. */
void notice_write(struct supervisor *supervisor, char *line);
