/* `berth gpus --wait`: holds up a boot until the GPUs are there. */
#pragma once

#include "base/error.h"
#include "model/config.h"
#include "model/hardware.h"

/*
 * Waits for every GPU that the driver, the PCI bus or `setup` speaks of, and gives their number.
 * Past the time it fails, naming each that is not ready and why; 0 seconds is time for one look.
 * Either way, `machine` and `survey` are left with what was last seen.
 */
int gpus_wait(const struct node_setup *setup, int seconds, struct machine *machine,
              struct gpu_survey *survey, struct error *err);
