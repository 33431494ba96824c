/* The kernel's limit on a v2 cgroup's GPU memory: Linux 6.14, with a driver that takes part. */
#pragma once

#include "base/error.h"

/* Gives the cgroup in `dir`, and so each of its siblings, the controller's files if it can. */
void dmem_enable(const char *dir);
/* For the video memory of the DRM device at this PCI address. ENOTSUP if the kernel has none. */
int dmem_limit(const char *dir, const char *pci, int64_t mib, struct error *err);
