/* --gpu-freq: "[VALUE][,memory=VALUE][,verbose]". */
#pragma once

#include "base/error.h"
#include "base/vec.h"

/* A wish is one of these, or a number of MHz. */
enum {
    CLOCK_AS_IT_IS = 0,
    CLOCK_LOW = -1,
    CLOCK_MEDIUM = -2,
    CLOCK_HIGH_MINUS_1 = -3,
    CLOCK_HIGH = -4,
};

struct gpu_clocks {
    int64_t graphics;
    int64_t memory;
    bool verbose;
};

/* NULL wishes for nothing. */
int gpu_clocks_parse(struct gpu_clocks *clocks, const char *text, struct error *err);
/* Of the frequencies that a GPU has, in any order and at least one, the nearest to the wish. */
int64_t gpu_clocks_choose(int64_t wish, struct ints *mhz);
