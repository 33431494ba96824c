/* Running berth-probe from a command, which needs no daemon. */
#pragma once

#include "base/error.h"
#include "model/config.h"
#include "model/hardware.h"

/* Looks once, into zeroed records. `machine` is filled even if the probe then hangs or crashes. */
int probe_ask(enum autodetect detect, struct machine *machine, struct gpu_survey *survey,
              struct error *err);
