#include "proto/referral.h"

// clang-format off
SCHEMA(referral,
    FIELD(referral, conf),
    FIELD(referral, is_own_conf),
    FIELD(referral, node),
    FIELD(referral, slurm_version),
    FIELD(referral, node_state),
    FIELD(referral, offline),
    FIELD(referral, json),
    FIELD(referral, fix),
    RECORD_FIELD(referral, machine, machine),
    RECORD_FIELD(referral, survey, gpu_survey));
// clang-format on
