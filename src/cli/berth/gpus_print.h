/* The forms of `berth gpus`, on standard output. */
#pragma once

#include "model/hardware.h"

/* These two give CPUs by the kernel's numbers. */
void gpus_print_tables(const struct machine *machine, const struct gpu_survey *survey);
/* docs/gpus.md promises this shape: keys may be added, but never dropped or changed. */
void gpus_print_json(const struct machine *machine, const struct gpu_survey *survey);
/* False, after saying so, if a GPU had to be left out. */
bool gpus_print_conf_lines(const char *node, const struct machine *machine,
                           const struct gpu_survey *survey);
