/*
 * Nothing makes NVIDIA's device files until somebody asks. This asks nvidia-modprobe, the driver's
 * setuid helper, where PATH has it.
 */
#pragma once

#include <sys/types.h>

#include "model/hardware.h"

struct modprobe {
    pid_t pid; /* of a run that is taking long, or 0 */
    int64_t started_ms;
    struct strv asked; /* the arguments of each run since `since_ms` */
    int64_t since_ms;
};

/* Asks for what the survey lacks, for a second at most. Returns whether that may have helped. */
bool modprobe_supply(struct modprobe *modprobe, const struct gpu_survey *survey);
void modprobe_done(struct modprobe *modprobe);
