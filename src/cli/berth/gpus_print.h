/* The two forms of `berth gpus`, on standard output. Both give CPUs by the kernel's numbers. */
#pragma once

#include "model/hardware.h"

void gpus_print_tables(const struct machine *machine, const struct gpu_survey *survey);
/* docs/gpus.md promises this shape: keys may be added, but never dropped or changed. */
void gpus_print_json(const struct machine *machine, const struct gpu_survey *survey);
