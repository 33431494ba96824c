/* Reads each GPU in a thread of its own, so that one that hangs does not hide the rest. */
#pragma once

#include "gpu/nvml_device.h"

struct inquiries {
    VEC_OF(struct inquiry *);
    int64_t woken_ms; /* when a GPU last gave its first answer */
};

void inquiries_init(struct inquiries *inquiries, const struct nvml *nvml, unsigned count);
/* Only while none is running. */
void inquiries_done(struct inquiries *inquiries);

/* Reads again each GPU that is not still being read. A deadline of 0 waits until they hang. */
void inquiries_run(struct inquiries *inquiries, int64_t deadline_ms);
/* Whether any thread is in the driver. */
bool inquiries_are_running(const struct inquiries *inquiries);
/* Whether a GPU has neither answered for the first time nor run out of time to. */
bool inquiries_are_waking(const struct inquiries *inquiries);
/* Those that have been taken since the last call. */
struct gpu_samples inquiries_take_samples(struct inquiries *inquiries);
/* The latest that is known of a GPU, by NVML's index. */
struct nvml_device inquiries_result(const struct inquiries *inquiries, size_t index);
