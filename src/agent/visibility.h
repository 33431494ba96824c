/*
 * The variables that tell a step's GPU libraries which GPUs to use, numbered as they will see them.
 */
#pragma once

#include "model/inventory.h"

struct gpu_refs {
    VEC_OF(const struct gpu *);
};

/*
 * Whether the kernel can keep a job from this device. Never /dev/null, which a placeholder may be.
 */
bool visibility_can_fence(int64_t major);

/* "NAME=VALUE" to set, or "NAME" to remove. `granted` are in the inventory, or left out of it. */
struct strv visibility_variables(const struct inventory *inventory, const struct gpu_refs *granted,
                                 bool fenced);
/* "NAME=VALUE" for each of those variables that lists one of `granted`, with it alone. */
struct strv visibility_names(const struct inventory *inventory, const struct gpu_refs *granted,
                             const struct gpu *gpu, bool fenced);
