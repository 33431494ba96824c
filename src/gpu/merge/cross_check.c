/* What detection can say about GPUs that the files alone have given: health, identity, size and
 * order. */
#include "base/str.h"
#include "gpu/merge/state.h"

static bool is_about(const struct gpu *found, const struct gpu *given)
{
    if (!found->file || !given->file)
        return false;
    return str_equal(found->file, given->file) ||
           (found->major && found->major == given->major && found->minor == given->minor) ||
           device_files_find(&given->more_files, found->file) ||
           device_files_find(&found->more_files, given->file);
}

/* Its type stays the file's word, and so it stays unverified. */
static void learn(struct gpu *given, const struct gpu *found)
{
    bool same = str_equal(gpu_slice_file(found), gpu_slice_file(given));

    given->vendor = found->vendor;
    str_set(&given->pci, found->pci);
    if (same) {
        str_set(&given->uuid, found->uuid);
        str_set(&given->mig_profile, found->mig_profile);
        given->mem_mib = found->mem_mib;
        given->limits_memory = found->limits_memory;
        given->switch_links = found->switch_links;
        strv_done(&given->bridges);
        strv_add_all(&given->bridges, found->bridges.items);
        vec_each (outsider, &found->outsiders)
            *vec_push(&given->outsiders) = *outsider;
    }
    if (found->problem && (same || !found->mig_profile || found->failed)) {
        str_set(&given->problem, found->problem);
        given->failed = found->failed;
    }
}

void cross_check_candidates(struct merge *merge, const struct gpu_list *found)
{
    vec_each (candidate, &merge->candidates)
        vec_each (gpu, found)
            if (candidate->gpu.unverified && is_about(gpu, &candidate->gpu))
                learn(&candidate->gpu, gpu);
}

static bool is_given(const struct merge *merge, const struct gpu *found)
{
    vec_each (candidate, &merge->candidates)
        if (is_about(found, &candidate->gpu))
            return true;
    return false;
}

void cross_check_leave_out(struct merge *merge, const struct gpu_list *found)
{
    vec_each (gpu, found) {
        if (!gpu->file || gpu->vendor == GPU_SIMULATED || is_given(merge, gpu))
            continue;

        struct gpu *other = vec_push(&merge->inventory.left_out);
        *other = gpu_copy(gpu);
        ints_done(&other->links);
        other->variables = offer_variables(gpu->vendor, NULL);
        str_set(&other->problem, "no line of gres.conf names it");
        merge_decide(merge, "%s is left out: %s", gpu->file, other->problem);
    }
}
