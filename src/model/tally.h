/* Amounts by name, as in Slurm's TRES: "cpu", "mem" in MiB, "node", "gres/gpu", "gres/gpu:a100". */
#pragma once

#include "model/resources.h"

struct tally {
    char *name;
    int64_t count;
};
RECORD(tally);

struct tallies {
    VEC_OF(struct tally);
};

/* Whether a job can have any of it: those above, any other "gres/NAME", and "billing". */
bool tally_name_is_known(const char *name);

/* Names are compared without regard to case. One that is not there counts as 0. */
int64_t tallies_get(const struct tallies *tallies, const char *name);
void tallies_add(struct tallies *tallies, const char *name, int64_t count);
/* Counts it under its name, and under its type too if it has one. */
void tallies_add_gres(struct tallies *tallies, const char *name, const char *type, int64_t count);
void tallies_add_all(struct tallies *tallies, const struct tallies *more, int64_t times);
void tallies_done(struct tallies *tallies);

/* A share counts under its own name, and as the GPU that it is part of. */
struct tallies tallies_of_grants(const struct grants *grants);
/* The least that it can come to. GPUs that are asked for with no type count under none. */
struct tallies tallies_of_demand(const struct demand *demand);
