/*
 * A stand-in for libnvidia-ml.so.1, written from NVML's documentation and never compared with a
 * real driver. scene.h describes its input. This file is what all of its calls share.
 *
 * Which GPUs there are is fixed at each nvmlInit; what they report is not. A forked child must call
 * nvmlInit again. Setters change nothing that the other calls report. A MIG slice has one compute
 * instance, and answers like its parent but for its name, UUID and memory.
 */
#pragma once

#include "api.h"
#include "scene.h"

/* Handles are never freed, and know a GPU by its UUID, so they outlive any change to the file. */
struct nvmlDevice_st {
    char *uuid;
    struct fake_pci pci;
    char *slice; /* for a MIG slice of that GPU, its item of mig= */
};

enum {
    POLL_MS = 10
};

#define TRY(call)                    \
    do {                             \
        nvmlReturn_t code_ = (call); \
        if (code_)                   \
            return code_;            \
    } while (0)
#define NEED(condition, error) TRY((condition) ? NVML_SUCCESS : NVML_ERROR_##error)

/* Starts a call about `device`: declares `gpu`, its present state, and checks the arguments. */
#define DEVICE_CALL(arguments_are_valid)         \
    AUTO(fake_gpu) gpu = {0};                    \
    TRY(library_lookup(device, __func__, &gpu)); \
    NEED(arguments_are_valid, INVALID_ARGUMENT)

/* Fails unless nvmlInit has succeeded. */
nvmlReturn_t library_ready(void);
/* The handle with this index, whatever its GPU's state, or NULL. */
nvmlDevice_t library_handle(unsigned index);
nvmlDevice_t library_slice_handle(nvmlDevice_t parent, const char *slice);
/* Turns a GPU's state into that of one of its slices. Fails if it has none such. */
nvmlReturn_t mig_narrow(struct fake_gpu *gpu, const char *text);
/* How `call` fares on this device. `gpu` is filled if it is in the file, even if the call fails. */
nvmlReturn_t library_lookup(nvmlDevice_t device, const char *call, struct fake_gpu *gpu);

nvmlReturn_t library_give_text(char *out, unsigned size, const char *text);
/* The protocol of calls that fill an array: `*count` is its size going in, and `needed` after. */
nvmlReturn_t library_need_room(unsigned *count, size_t needed, const void *array);
