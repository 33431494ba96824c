/*
 * The ways to find GPUs that need no vendor's library. They only read the kernel's files, and are
 * cheap enough to call every second. `root` is put before every path, and is "" except in tests.
 *
 * None can fail. With no such driver or no such GPU, the list is empty and the survey's `problem`
 * says what was looked for. Lists are in PCI order.
 */
#pragma once

#include "model/hardware.h"

/* NVIDIA's GPUs, through /proc/driver/nvidia. It tells nothing of memory, links or MIG. */
struct gpu_survey procfs_survey(const char *root, const struct machine *machine);

/* AMD's, through KFD's topology. Each compute partition is a GPU, with its card's `pci`. */
struct gpu_survey kfd_survey(const char *root, const struct machine *machine);
/* The same without the graphics built into a processor, for AutoDetect=full. */
struct gpu_survey kfd_survey_discrete(const char *root, const struct machine *machine);

/* Intel's, through DRM. */
struct gpu_survey drm_survey(const char *root, const struct machine *machine, bool integrated_too);

/*
 * Inserts each NVIDIA GPU that is on the bus but not in the list, with a `problem` that says at
 * which step it is stuck. Those kept for virtual machines, or excluded from the driver, are not
 * expected.
 */
void pci_add_expected(const char *root, struct gpu_list *gpus);
bool pci_has_nvswitch(const char *root);
