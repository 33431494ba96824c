/*
 * NVIDIA's management library, loaded at run time. Any call into it can hang, so only the probe
 * does this. It is never shut down or unloaded: a thread may still be stuck in it.
 */
#pragma once

#include "base/error.h"
#include "gpu/nvml_api.h"

#define NVML_MEMBER(symbol, required, result, parameters) __typeof__(result parameters) *symbol;
struct nvml {
    NV_CALLS(NVML_MEMBER)
};

/* Makes a call that the library may lack. */
#define NVML_OPTIONAL(nvml, symbol, ...) \
    ((nvml)->symbol ? (nvml)->symbol(__VA_ARGS__) : NV_ERROR_NOT_SUPPORTED)

/* Loads and initialises it. `*path` is set to the file that was loaded, even if this then fails. */
int nvml_open(struct nvml *nvml, char **path, struct error *err);

/* Fills `err` with the cause and the fix for a call's `code`. `action` completes "cannot ...". */
int nvml_fail(const struct nvml *nvml, unsigned code, const char *action, struct error *err);
