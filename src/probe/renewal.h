/*
 * When to initialise NVML afresh, which is the only way to see a GPU that is new or was reset. That
 * is costly, so it takes a doubt: a sign of a GPU that NVML does not give us.
 */
#pragma once

#include "model/hardware.h"

struct renewal {
    char *doubts;
    int64_t since_ms; /* when they last changed */
    int64_t last_ms;  /* of the latest renewal */
};

/* True for new doubts, and then ever more rarely while they last. */
bool renewal_is_due(struct renewal *renewal, const struct gpu_survey *survey, int64_t now_ms);
void renewal_done(struct renewal *renewal);
