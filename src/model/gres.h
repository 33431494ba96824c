/* The GPUs and other resources that --gres, --gpus and --gpus-per-node ask for. */
#pragma once

#include "base/error.h"
#include "model/config.h"
#include "model/resources.h"

/* Slurm's words, to go before a line with the cause. */
#define INVALID_GRES "Invalid generic resource (gres) specification\n"

struct gpu_ask {
    char *type; /* NULL: any */
    int64_t count;
};

/* One item for each type, with the untyped one last. None has a count of 0. */
struct gpu_asks {
    VEC_OF(struct gpu_ask);
};

int gpu_asks_parse(struct gpu_asks *asks, const struct demand *demand, struct error *err);
int64_t gpu_asks_total(const struct gpu_asks *asks);
void gpu_asks_done(struct gpu_asks *asks);

/* Whether the demand says anything about GPUs, even that it wants none. */
bool gres_given(const struct demand *demand);
/*
 * Whether the GPU will do: by its type or by its model. One whose model is not known yet might.
 */
bool gpu_ask_accepts(const struct gpu_ask *ask, const struct gpu *gpu);

/* What --gres asks for besides GPUs. */
int gres_asks_parse(struct gres_specs *asks, const struct demand *demand, struct error *err);
