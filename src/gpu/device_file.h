/*
 * GPUs' device files. A device's number is taken from its file, since that is the number that a job
 * will open. `root` is put before each path that is looked at, and is "" except in tests.
 */
#pragma once

#include "base/error.h"
#include "model/hardware.h"

/* Sets the numbers of the character device at `file->path`. On failure they are left alone. */
int device_file_examine(const char *root, struct device_file *file, struct error *err);

/* Gives a GPU the file at `path`, and that file's numbers if it exists. */
int device_file_assign(const char *root, const char *path, struct gpu *gpu, struct error *err);
/* The same for /dev/nvidiaN, whose numbers are known even while it is missing. */
int device_file_assign_nvidia(const char *root, unsigned minor, struct gpu *gpu, struct error *err);
