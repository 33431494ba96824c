/*
 * Putting a backup in the state's place. It is unpacked, checked and made safe in a folder of its
 * own first, and no controller starts while that folder exists.
 */
#pragma once

#include "os/layout.h"

/* Says on standard output what it has done. */
int restore_backup(const struct layout *layout, const char *path, struct error *err);
