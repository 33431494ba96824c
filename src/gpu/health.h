/*
 * The health rules: from what the probe finds now and what was seen earlier in this boot, which
 * GPUs a job may have. No I/O and no clock. docs/gpu-health.md tells them to admins.
 */
#pragma once

#include "model/config.h"
#include "model/hardware.h"

enum {
    HEALTH_FLAPS = 3, /* so many withdrawals within the next keep a GPU out */
    HEALTH_FLAP_MS = 10 * 60 * 1000,
    HEALTH_FORGET_MS = 60 * 60 * 1000, /* with no trace of a GPU for so long, it was removed */
};

/* One piece of hardware: a GPU, with its MIG slices if it has any. */
struct card {
    char *uuid;
    struct gpu_list devices; /* as they were last described; never empty */
    struct strv proven;      /* the UUIDs of those that have been ready */
    int64_t absent_since_ms; /* or 0 */

    char *hardware_error; /* for which it is out, or NULL */
    int64_t xid_ms;       /* these two have been acted on */
    int64_t ecc_errors;
    bool gone; /* so if it answers again, it has been reset */

    bool withdrawn;
    struct ints withdrawals_ms; /* the recent ones */
    bool flaps;
};
RECORD(card);

/* A zeroed one remembers nothing. */
struct health {
    char *boot_id;          /* for whoever saves it */
    VEC(struct card) cards; /* in PCI order */
};
RECORD(health);

/* What to offer, given what a probe in this `mode` has found. `now_ms` is on the steady clock. */
struct gpu_survey health_judge(struct health *health, const struct gpu_survey *found,
                               enum autodetect mode, int64_t now_ms);

/* Lifts a withdrawal for a hardware error or for flapping. A slice's UUID stands for its card. */
void health_resume(struct health *health, const char *uuid);
