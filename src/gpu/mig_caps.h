/* The capability files through which NVIDIA's driver admits a process to a MIG slice. */
#pragma once

#include "base/error.h"
#include "model/hardware.h"

/* The driver's table of them, which never changes; NULL with `err` set. */
char *mig_caps_read(struct error *err);

/* Gives a slice its two files. `gpu` is its parent's minor. Fails if either is missing. */
int mig_caps_assign(const char *table, unsigned gpu, unsigned gpu_instance,
                    unsigned compute_instance, struct gpu *slice, struct error *err);

/* The file in /proc from which `nvidia-modprobe -f` makes the one at `path`, or NULL. */
char *mig_caps_source(const char *table, const char *path);
