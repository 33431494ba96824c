/* --prolog and --epilog, or SrunProlog and SrunEpilog: programs that run where srun does. */
#pragma once

#include "proto/srun.h"

/* Runs it to its end with the step's command as its arguments, unless it is NULL or "none". */
void beside_run(const char *program, const struct strv *command, const struct step_ready *ready);
