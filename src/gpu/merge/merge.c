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

struct inventory merge_inventory(const struct node_setup *setup, const struct machine *machine,
                                 const struct gpu_survey *found,
                                 const struct device_files *existing, struct strv *decisions)
{
    AUTO(merge) merge = {setup, machine, found, existing, decisions};

    shape_settle(&merge);
    candidates_gather(&merge);
    choice_make(&merge);
    offer_gpus(&merge);
    resources_offer(&merge);
    return merge.inventory;
}
