/* The GPUs and other resources that --gres, --gpus and their kin ask for. */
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

/* Adds those of a list such as --gpus takes, which may be NULL. */
int gpu_asks_parse(struct gpu_asks *asks, const char *list, struct error *err);
/* The same for --gres. */
int gpu_asks_parse_gres(struct gpu_asks *asks, const struct demand *demand, struct error *err);
/* For two ways of naming the same GPUs: keeps the more specific in `asks`. */
int gpu_asks_merge(struct gpu_asks *asks, struct gpu_asks *other, struct error *err);
void gpu_asks_multiply(struct gpu_asks *asks, int64_t factor);
int64_t gpu_asks_total(const struct gpu_asks *asks);
void gpu_asks_done(struct gpu_asks *asks);

/* Whether the demand says anything about GPUs, even that it wants none. */
bool gres_given(const struct demand *demand);
/*
 * Whether the GPU will do: by its type or by its model. One whose model is not known yet might.
 */
bool gpu_ask_accepts(const struct gpu_ask *ask, const struct gpu *gpu);

/* A part of one GPU. */
struct share_ask {
    enum share_kind kind;
    char *type; /* of the GPU, or NULL */
    int64_t count;
};

/* SHARE_NONE unless it is the name of a way to share. */
enum share_kind gres_share_kind(const char *name);
/* Whether it is "gpu", or the name of a way to share one. */
bool gres_is_of_gpus(const char *name);

/* Every item of a list such as --gres takes, those with a count of 0 too. gpumem is in bytes. */
int gres_list_parse(struct gres_specs *specs, const char *list, struct error *err);
/* What --gres asks for besides whole GPUs. */
int gres_asks_parse(struct gres_specs *asks, const struct demand *demand, struct error *err);
