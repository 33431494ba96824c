/*
 * The Prolog and the Epilog: the admin's programs, run with the daemons' rights and in no cgroup.
 */
#pragma once

#include "supervisor/supervisor.h"

/* Runs each in turn until one fails, and fills `end`. */
void hook_run(struct supervisor *supervisor);
