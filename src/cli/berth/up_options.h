/*
 * The options of `berth up` that shape a cluster. They are remembered, so that a plain `berth up`
 * after a crash or a reboot does not silently drop a configuration and its limits.
 */
#pragma once

#include "base/record.h"
#include "os/layout.h"

/* As written; NULL if not given. */
struct up_options {
    char *conf;   /* absolute, or "none" */
    char *listen; /* a numeric ADDR:PORT, "none" or "auto" */
    char *node;
    char *simulate_gpus;
};
RECORD(up_options);

int up_options_load(const struct layout *layout, struct up_options *options, struct error *err);
int up_options_save(const struct layout *layout, const struct up_options *options,
                    struct error *err);
