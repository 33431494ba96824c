/* Forks a supervisor for each of the agent's orders; see agent/nursery.h. */
#pragma once

#include <stdbool.h>

#include "spool/order.h"
#include "supervisor/memo.h"

/*
 * Returns true in each new supervisor, with its order, and false in the nursery when the agent has
 * gone. `dir` is the spool's path, a slash and blanks, which become the name of the step's
 * directory. It is the program's argument, so `ps` shows whose supervisor each is.
 */
bool nursery_serve(int channel_fd, char *dir, struct order *order, struct memo *memo);
