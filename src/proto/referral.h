/* What `berth doctor` hands to berth-doctor: its options, and what the probe found. */
#pragma once

#include "model/hardware.h"

struct referral {
    char *conf;
    bool is_own_conf;    /* it was found, not named, and so is that of this machine's Slurm */
    char *node;          /* from --node, or NULL */
    char *slurm_version; /* or NULL */
    char *node_state;    /* a file with the output of `scontrol show node`, "-", or NULL */
    bool offline;
    bool json;
    bool fix;
    struct machine machine; /* zeroed if it is not known */
    struct gpu_survey survey;
};
RECORD(referral);

enum {
    DOCTOR_FOUND_ERRORS = 1, /* exit statuses */
    DOCTOR_COULD_NOT_CHECK = 2,
};
