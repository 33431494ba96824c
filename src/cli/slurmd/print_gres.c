#include <ctype.h>
#include <inttypes.h>
#include <stdio.h>

#include "base/buf.h"
#include "base/str.h"
#include "cli/say.h"
#include "cli/slurmd/print.h"

/* One line. What is empty prints as "(null)". */
struct entry {
    const char *name;
    const char *type;
    int64_t count;
    struct strv files;
    struct bitmap cores;
    struct buf links;
    struct strv flags; /* besides those that the rest implies */
};

static void entry_done(struct entry *entry)
{
    strv_done(&entry->files);
    bitmap_done(&entry->cores);
    buf_done(&entry->links);
    strv_done(&entry->flags);
}

static const char *or_null(const char *text)
{
    return text && *text ? text : "(null)";
}

/* Slurm's Index is the number that ends the file's name, not the device's place on the node. */
static const char *index_of(const struct strv *files)
{
    const char *path = files->count ? files->items[0] : "", *digits = path + strlen(path);

    while (digits > path && isdigit((unsigned char)digits[-1]))
        digits--;
    return *digits || !*path ? digits : "0";
}

static void print_entry(const struct entry *entry)
{
    AUTO(strv) flags = {0};

    if (entry->files.count)
        strv_add(&flags, "HAS_FILE");
    if (entry->type)
        strv_add(&flags, "HAS_TYPE");
    strv_add_all(&flags, entry->flags.items);

    AUTO_FREE char *file_list = strv_join(&entry->files, ",");
    AUTO_FREE char *cores = bitmap_format(&entry->cores);
    AUTO_FREE char *flag_list = strv_join(&flags, ",");
    printf("Gres Name=%s Type=%s Count=%" PRId64 " Index=%s File=%s Cores=%s Links=%s Flags=%s\n",
           entry->name, or_null(entry->type), entry->count, or_null(index_of(&entry->files)),
           or_null(file_list), or_null(cores), or_null(entry->links.data), or_null(flag_list));
}

/* Detection knows that a GPU has no links; a file that is silent does not. */
static void add_topology(struct entry *entry, const struct inventory *inventory,
                         const struct gpu *gpu)
{
    bitmap_each (cpu, &gpu->cpus)
        bitmap_set(&entry->cores, (int)(cpu / inventory->cpus_per_core));
    if (gpu->unverified && !gpu->links.count)
        return;
    for (size_t i = 0; i < inventory->gpus.count; i++) {
        int64_t links = i < gpu->links.count ? gpu->links.items[i] : 0;

        buf_separate(&entry->links, ",");
        buf_printf(&entry->links, "%" PRId64, gpu == &inventory->gpus.items[i] ? -1 : links);
    }
}

static void print_gpu(const struct inventory *inventory, const struct gpu *gpu)
{
    static const char *const variable_flags[GPU_VARIABLE_COUNT] = {
        [GPU_VARIABLE_CUDA] = "ENV_NVML",
        [GPU_VARIABLE_ROCR] = "ENV_RSMI",
        [GPU_VARIABLE_ZE] = "ENV_ONEAPI",
        [GPU_VARIABLE_OPENCL] = "ENV_OPENCL",
    };
    AUTO(entry) entry = {"gpu", gpu->type, 1};

    if (gpu->file)
        strv_add(&entry.files, gpu->file);
    if (gpu->mig_profile || gpu->unverified)
        vec_each (file, &gpu->more_files)
            strv_add(&entry.files, file->path);
    add_topology(&entry, inventory, gpu);
    bitmap_each (variable, &gpu->variables)
        strv_add(&entry.flags, variable_flags[variable]);
    print_entry(&entry);
}

/* The GPU that the item is a share of, or NULL. A slice is told by its last file. */
static const struct gpu *shared_gpu(const struct inventory *inventory, const struct gres_item *item)
{
    if (!gres_is_shared(item->name) || !item->files.count)
        return NULL;

    const char *last = item->files.items[item->files.count - 1].path;
    vec_each (gpu, &inventory->gpus)
        if (str_equal(gpu->file, last) || device_files_find(&gpu->more_files, last))
            return gpu;
    return NULL;
}

static void print_item(const struct inventory *inventory, const struct gres_item *item)
{
    const struct gpu *gpu = shared_gpu(inventory, item);
    AUTO(entry) entry = {item->name, item->type, item->count};

    vec_each (file, &item->files)
        strv_add(&entry.files, file->path);
    if (gpu)
        add_topology(&entry, inventory, gpu);
    if (gres_is_shared(item->name))
        strv_add(&entry.flags, "SHARED");
    else if (!item->files.count)
        strv_add(&entry.flags, "CountOnly");
    print_entry(&entry);
}

/* Neighbours with the same problem, as placeholders have, are told together. */
static void explain_gpus(const struct gpu_list *gpus)
{
    AUTO(bitmap) alike = {0};

    vec_each (gpu, gpus) {
        if (!gpu->problem)
            continue;
        bitmap_set(&alike, (int)(gpu - gpus->items));
        if (gpu + 1 < gpus->items + gpus->count && str_equal(gpu->problem, gpu[1].problem))
            continue;

        AUTO_FREE char *indexes = bitmap_format(&alike);
        if (bitmap_count(&alike) > 1)
            say("GPUs %s are not ready: %s", indexes, gpu->problem);
        else if (gpu->pci)
            say("GPU %s, at %s, is not ready: %s", indexes, gpu->pci, gpu->problem);
        else
            say("GPU %s is not ready: %s", indexes, gpu->problem);
        bitmap_done(&alike);
    }
}

static void explain_unverified(const struct node_setup *setup, const struct gpu_list *gpus)
{
    AUTO(strv) files = {0};

    vec_each (gpu, gpus)
        if (gpu->unverified && gpu->file)
            strv_add(&files, gpu->file);

    AUTO_FREE char *list = strv_join(&files, ", ");
    if (files.count && setup->autodetect == AUTODETECT_OFF && setup->autodetect_unsaid)
        say("unverified, since there is no AutoDetect and gres.conf alone gives %s: %s",
            files.count > 1 ? "them" : "it", list);
    else if (files.count)
        say("unverified, since AutoDetect=%s does not report %s: %s",
            autodetect_names[setup->autodetect], files.count > 1 ? "them" : "it", list);
}

/* Any that is left out for another cause is in a note. */
static void explain_unnamed(const struct node_setup *setup, const struct gpu_list *left_out)
{
    vec_each (gpu, left_out)
        if (setup->autodetect == AUTODETECT_OFF && gpu->file && !gpu->unverified)
            say("%s is left out: %s", gpu->file, gpu->problem);
}

void print_gres(const struct node_setup *setup, const struct inventory *inventory)
{
    vec_each (gpu, &inventory->gpus)
        if (gpu->file || !gpu->problem)
            print_gpu(inventory, gpu);
    vec_each (item, &inventory->gres)
        if (item->files.count || !item->problem)
            print_item(inventory, item);
    fflush(stdout);

    explain_unverified(setup, &inventory->gpus);
    explain_gpus(&inventory->gpus);
    explain_unnamed(setup, &inventory->left_out);
    vec_each (item, &inventory->gres)
        if (item->problem && !shared_gpu(inventory, item))
            say("%s:%" PRId64 " is not ready: %s", item->name, item->count, item->problem);
    vec_each (note, &inventory->notes)
        say("%s", *note);
}
