/* Running berth-probe from a command, which needs no daemon. */
#pragma once

#include <sys/types.h>

#include "base/error.h"
#include "model/config.h"
#include "model/hardware.h"

enum {
    PROBE_LIMIT_MS = 10 * 1000
};

#define PROBE_HANG_ADVICE                                                            \
    "The GPU driver is stuck or still starting. See whether `nvidia-smi` answers,\n" \
    "and look for NVRM lines in `dmesg`."

/* Looks once, into zeroed records. `machine` is filled even if the probe then hangs or crashes. */
int probe_ask(enum autodetect detect, struct machine *machine, struct gpu_survey *survey,
              struct error *err);

/* A zeroed one is not running. */
struct probe {
    pid_t pid;
    int fd;
    int output_fd;
};

/* With `watch`, it has the device files made, and sends another survey after each change. */
int probe_start(struct probe *probe, enum autodetect detect, bool watch, struct error *err);
/* Whether, within the time, it starts to say something or ends. */
bool probe_has_news(const struct probe *probe, int timeout_ms);
/* These replace what the record held. The machine comes once, before any survey. */
int probe_read_machine(const struct probe *probe, struct machine *machine, int timeout_ms,
                       struct error *err);
int probe_read_survey(const struct probe *probe, struct gpu_survey *survey, int timeout_ms,
                      struct error *err);
/* Kills it, and does not wait: it may be stuck in a driver. */
void probe_done(struct probe *probe);
