/*
 * Ended steps' directories, blanked and kept for later steps. A file system that discards blocks at
 * once makes rmdir() wait for the disk, and ext4 with no journal makes each new file search past
 * all that were deleted in the last five seconds.
 */
#pragma once

#include "base/error.h"

struct spares {
    const char *spool;
    int count;
};

/* Removes the last agent's, which it may not have finished blanking. */
void spares_init(struct spares *spares, const char *spool);

/* These make and remove a step's directory. */
int spares_take(struct spares *spares, const char *dir, struct error *err);
int spares_give(struct spares *spares, const char *dir, struct error *err);
