/* Running a daemon as Slurm's are run, so that a site's units and scripts need no change. */
#pragma once

#include "cli/berth/startup.h"

struct service {
    struct startup startup;
    bool foreground;
    bool notify; /* systemd, which implies the foreground */
    bool verbose;
};

/* For a table whose target starts with a `struct service`. */
option_fn service_set_foreground, service_set_notify, service_set_verbose;

// clang-format off
#define SERVICE_OPTIONS \
    {"",        'D', NULL, service_set_foreground, "stay in the foreground, and log to standard error"}, \
    {"systemd", 0,   NULL, service_set_notify,     "the same, and tell systemd when it is ready"}, \
    {"",        's', NULL, options_no_effect}, \
    DIR_OPTION
// clang-format on

/*
 * Call it after startup_begin(). In the foreground it becomes `command`, which is the daemon
 * `name`. Otherwise it starts that, and writes the pid file that slurm.conf names: the one at
 * `conf` if there is no copy in the run directory. `conf` may be NULL.
 */
int service_run(struct service *service, const char *name, struct strv *command, const char *conf,
                struct error *err);
