#include "agent/visibility.h"

#include <inttypes.h>

#include "base/buf.h"
#include "base/str.h"

enum {
    MEMORY_DEVICES_MAJOR = 1
};

/* With what else each needs, so that a number means a card, in PCI order. */
static const struct {
    const char *name;
    char *companions[3];
} variables[GPU_VARIABLE_COUNT] = {
    [GPU_VARIABLE_CUDA] = {"CUDA_VISIBLE_DEVICES", {"CUDA_DEVICE_ORDER=PCI_BUS_ID"}},
    [GPU_VARIABLE_ROCR] = {"ROCR_VISIBLE_DEVICES", {"HIP_VISIBLE_DEVICES"}}, /* they would stack */
    [GPU_VARIABLE_ZE] = {"ZE_AFFINITY_MASK",
                         {"ZE_ENABLE_PCI_ID_DEVICE_ORDER=1", "ZE_FLAT_DEVICE_HIERARCHY=COMPOSITE"}},
    [GPU_VARIABLE_OPENCL] = {"GPU_DEVICE_ORDINAL"},
};

bool visibility_can_fence(int64_t major)
{
    return major > MEMORY_DEVICES_MAJOR;
}

/* All that a library would find with no fence. */
static struct gpu_refs all_gpus(const struct inventory *inventory)
{
    const struct gpu_list *lists[] = {&inventory->gpus, &inventory->left_out};
    struct gpu_refs refs = {0};

    for (size_t i = 0; i < COUNT_OF(lists); i++)
        vec_each (gpu, lists[i])
            if (gpu->pci || gpu->file || !gpu->problem)
                *vec_push(&refs) = gpu;
    return refs;
}

/*
 * The place of `gpu` among those `seen` that the variable is about. Those with no address are last.
 */
static int64_t ordinal(const struct gpu *gpu, const struct gpu_refs *seen, int variable)
{
    AUTO(strv) counted = {0};
    bool listed_earlier = true;

    vec_each (each, seen) {
        const struct gpu *other = *each;

        listed_earlier &= other != gpu;
        if (!bitmap_has(&other->variables, variable) ||
            (other->mig_profile && strv_contains(&counted, other->pci)))
            continue;
        if (other->pci && gpu->pci ? strcmp(other->pci, gpu->pci) < 0
                                   : other->pci || (!gpu->pci && listed_earlier))
            strv_add(&counted, other->pci ?: "");
    }
    return (int64_t)counted.count;
}

static bool is_rocm_uuid(const char *uuid)
{
    const char *digits = str_after(uuid ?: "", "GPU-");

    return digits && strlen(digits) == 16;
}

/* Behind a fence a library skips the GPUs that it cannot open, and counts the rest from 0. */
static void add_name(struct buf *list, const struct gpu *gpu, const struct gpu_refs *granted,
                     const struct gpu_refs *all, int variable, bool fenced)
{
    bool behind_fence = fenced && visibility_can_fence(gpu->major);
    /* ROCm's own order need not be the bus's. */
    bool by_uuid =
        gpu->mig_profile || (!behind_fence && gpu->vendor == GPU_AMD && is_rocm_uuid(gpu->uuid));

    buf_separate(list, ",");
    if (by_uuid)
        buf_add_str(list, gpu->uuid);
    else if (!behind_fence && !gpu->pci && gpu->unverified && gpu->major == NVIDIA_MAJOR)
        buf_printf(list, "%" PRId64, gpu->minor); /* the best guess, with no word from the driver */
    else
        buf_printf(list, "%" PRId64, ordinal(gpu, behind_fence ? granted : all, variable));
}

/* Whether only the variable keeps a step that has no GPU from the node's. */
static bool has_to_hide(const struct gpu_refs *all, int variable, bool fenced)
{
    vec_each (gpu, all)
        if (bitmap_has(&(*gpu)->variables, variable) &&
            !(fenced && visibility_can_fence((*gpu)->major)) && (!fenced || !(*gpu)->problem))
            return true;
    return !fenced && !all->count && variable == GPU_VARIABLE_CUDA;
}

struct strv visibility_variables(const struct inventory *inventory, const struct gpu_refs *granted,
                                 bool fenced)
{
    struct strv env = {0};
    struct gpu_refs all = all_gpus(inventory);

    for (int variable = 0; variable < GPU_VARIABLE_COUNT; variable++) {
        AUTO(buf) list = {0};

        vec_each (gpu, granted)
            if (bitmap_has(&(*gpu)->variables, variable))
                add_name(&list, *gpu, granted, &all, variable, fenced);
        /* Not for a step with another vendor's GPUs: AMD's libraries obey CUDA's variable too. */
        if (list.length || (!granted->count && has_to_hide(&all, variable, fenced)))
            strv_addf(&env, "%s=%s", variables[variable].name, buf_text(&list));
        else
            strv_add(&env, variables[variable].name);
        if (list.length)
            strv_add_all(&env, variables[variable].companions);
    }
    vec_free(&all);
    return env;
}

struct strv visibility_names(const struct inventory *inventory, const struct gpu_refs *granted,
                             const struct gpu *gpu, bool fenced)
{
    struct strv names = {0};
    struct gpu_refs all = all_gpus(inventory);

    for (int variable = 0; variable < GPU_VARIABLE_COUNT; variable++) {
        AUTO(buf) name = {0};

        if (!bitmap_has(&gpu->variables, variable))
            continue;
        add_name(&name, gpu, granted, &all, variable, fenced);
        strv_addf(&names, "%s=%s", variables[variable].name, name.data);
    }
    vec_free(&all);
    return names;
}
