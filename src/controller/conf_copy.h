/* The readable copy of the settings in force, which SLURM_CONF names to select the cluster. */
#pragma once

#include "base/error.h"
#include "model/settings.h"

/* Refuses to replace a file that it did not write. */
int conf_copy_write(const char *path, const struct settings *settings, struct error *err);
