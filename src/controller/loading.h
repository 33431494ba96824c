/* Reading the configuration. It touches files and NSS, so after start-up it runs off the loop. */
#pragma once

#include "base/error.h"
#include "model/config.h"
#include "os/layout.h"

/*
 * Reads `path`, or if that is NULL the layout's default file where there is one. Looks up the users
 * and groups that it names, and writes the readable copy that SLURM_CONF selects the cluster by.
 */
int loading_read(const struct layout *layout, const char *path, struct config *config,
                 struct error *err);
