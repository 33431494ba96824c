/* What users have used in a period, summed from every attempt of every job in the history. */
#pragma once

#include "client/client.h"

struct period {
    int64_t start_ms;
    int64_t end_ms; /* the first moment after it */
};

struct use {
    int64_t uid;
    char *account;          /* the root, for jobs that had none */
    struct tallies unit_ms; /* each resource, times how long it was held */
};

/* By user, and then by account. */
struct uses {
    VEC_OF(struct use);
};

int uses_load(struct uses *uses, struct client *client, struct period period, struct error *err);
void uses_done(struct uses *uses);
