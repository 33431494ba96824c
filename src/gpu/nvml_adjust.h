/* The only calls that change a GPU. They need root. */
#pragma once

#include "base/error.h"
#include "model/gpu_use.h"

/* Loads NVML for this alone. For clocks that were set, `*report` says what they are now. */
int nvml_adjust(const struct gpu_adjustment *adjustment, char **report, struct error *err);
