/* Looks for GPUs in the ways that a value of AutoDetect= names. */
#pragma once

#include "gpu/nvml_survey.h"
#include "model/config.h"

struct finder {
    enum autodetect mode;
    const struct machine *machine;
    int patience_ms; /* as for nvml_survey() */
    struct nvml_session nvml;
};

struct gpu_survey finder_look(struct finder *finder);
