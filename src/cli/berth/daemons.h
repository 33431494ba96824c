/* Starting and stopping this machine's daemons. `name` is "controller" or "agent". */
#pragma once

#include <sys/types.h>

#include "base/strv.h"
#include "os/layout.h"

/* The daemon's pid; 0 if it is not running, or -1. */
pid_t daemons_find(const struct layout *layout, const char *name, struct error *err);

/* Starts `command`, which is that daemon, with its log, and waits until it is ready. */
pid_t daemons_start(const struct layout *layout, const char *name, const struct strv *command,
                    struct error *err);

/* Waits until it has gone. Returns 1, or 0 if it was not running. */
int daemons_stop(const struct layout *layout, const char *name, struct error *err);
