/* Learning who a step's user is, from servers that may never answer. */
#pragma once

#include "supervisor/supervisor.h"

/* Fills `user`. If the step is ended first, that has only the ids, and `cause` says why. */
int user_look_up(struct supervisor *supervisor, struct error *err);
