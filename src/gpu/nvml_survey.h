/* Finding a machine's NVIDIA GPUs through NVML. */
#pragma once

#include "model/hardware.h"

/*
 * This cannot fail: whatever is wrong is a `problem` of the survey or of one GPU. It can hang, and
 * can leave threads stuck in the driver, so call it in a process that is about to exit.
 */
struct gpu_survey nvml_survey(const struct machine *machine);
