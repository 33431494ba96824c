/* What NVIDIA's kernel module says about one GPU. */
#pragma once

#include "model/hardware.h"

/*
 * Adds to `gpu`, which has its `pci`, what the module knows. If that is nothing, it has a problem.
 * Returns false if the GPU is one that the module was told to leave alone.
 */
bool procfs_describe(const char *root, struct gpu *gpu);
