/* Making a backup. It needs nothing of the controller, which may be running or not. */
#pragma once

#include "os/layout.h"

/* Replaces `path` only with a backup that is whole. `conf` is the slurm.conf in use, or NULL. */
int save_backup(const struct layout *layout, const char *conf, const char *path, struct error *err);
