/*
 * NVIDIA's management library, loaded at run time. Any call into it can hang, so only the probe
 * does this. It is never unloaded: a thread may still be stuck in it.
 */
#pragma once

#include "base/error.h"
#include "gpu/nvml_api.h"
#include "model/hardware.h"

#define NVML_MEMBER(symbol, required, result, parameters) __typeof__(result parameters) *symbol;
struct nvml {
    NV_CALLS(NVML_MEMBER)
    NV_NEWER_CALLS(NVML_MEMBER)
};

/* Makes a call that the library may lack. */
#define NVML_OPTIONAL(nvml, symbol, ...) \
    ((nvml)->symbol ? (nvml)->symbol(__VA_ARGS__) : NV_ERROR_NOT_SUPPORTED)

/* Loads and initialises it. Even on failure it sets `*state`, and `*path` if a file was loaded. */
int nvml_open(struct nvml *nvml, char **path, enum driver_state *state, struct error *err);

/* Fills `err` with the cause and the fix for a call's `code`. `action` completes "cannot ...". */
int nvml_fail(const struct nvml *nvml, unsigned code, const char *action, struct error *err);
