#include "base/str.h"
#include "gpu/merge/state.h"

void merge_note(struct merge *merge, const char *format, ...)
{
    AUTO_FREE char *note = STR_FORMAT_ARGS(format);

    if (!strv_contains(&merge->inventory.notes, note))
        strv_add(&merge->inventory.notes, note);
}

void merge_decide(struct merge *merge, const char *format, ...)
{
    AUTO_FREE char *decision = STR_FORMAT_ARGS(format);

    if (merge->decisions)
        strv_addf(merge->decisions, "%.*s", (int)strcspn(decision, "\n"), decision);
}

struct device_file merge_file(const struct merge *merge, const char *path, char **problem)
{
    const struct device_file *file = device_files_find(merge->existing, path);

    if (!file && !*problem)
        *problem = str_format("its device file %s does not exist\n"
                              "Load the device's driver, or correct File= in gres.conf.",
                              path);
    return file ? device_file_copy(file) : (struct device_file){str_copy(path)};
}

static void merge_done(struct merge *merge)
{
    vec_each (candidate, &merge->candidates)
        gpu_done(&candidate->gpu);
    vec_free(&merge->candidates);
}

/*
 * Until a slow driver has spoken, a file may be a card that is divided, faulty or not yet linked.
 */
static void wait_for_driver(struct merge *merge, const struct gpu_survey *found)
{
    if (found->driver_state != DRIVER_UNKNOWN && found->driver_state != DRIVER_WAKING)
        return;
    vec_each (candidate, &merge->candidates) {
        struct gpu *gpu = &candidate->gpu;

        if (gpu->unverified && gpu->vendor == GPU_NVIDIA && !gpu->uuid && !gpu->problem)
            gpu->problem = str_copy(found->problem ?: "the driver has not answered yet");
    }
}

struct inventory merge_inventory(const struct node_setup *setup, const struct machine *machine,
                                 const struct gpu_survey *found,
                                 const struct device_files *existing, struct strv *decisions)
{
    bool off = setup->autodetect == AUTODETECT_OFF;
    const struct gpu_list *only_checking = off ? &found->gpus : &(struct gpu_list){0};
    AUTO(gpu_survey) simulated = {0};
    AUTO(merge) merge = {setup, machine, off ? &simulated : found, existing, decisions};

    vec_each (gpu, only_checking)
        if (gpu->vendor == GPU_SIMULATED)
            *vec_push(&simulated.gpus) = gpu_copy(gpu);
    shape_settle(&merge);
    candidates_gather(&merge);
    cross_check_candidates(&merge, only_checking);
    wait_for_driver(&merge, found);
    choice_make(&merge);
    offer_gpus(&merge);
    cross_check_leave_out(&merge, only_checking);
    resources_offer(&merge);
    return merge.inventory;
}
