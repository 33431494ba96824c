/* A node, its files and its hardware, written briefly, for the tests of the merge. */
#pragma once

#include <inttypes.h>

#include "base/buf.h"
#include "base/str.h"
#include "gpu/merge.h"
#include "unit.h"

struct scene {
    struct node_setup setup;
    struct machine machine;
    struct gpu_survey found;
    struct device_files existing;
    struct inventory inventory;
    struct strv decisions;
};

static inline void scene_done(struct scene *scene)
{
    node_setup_done(&scene->setup);
    machine_done(&scene->machine);
    gpu_survey_done(&scene->found);
    device_files_done(&scene->existing);
    inventory_done(&scene->inventory);
    strv_done(&scene->decisions);
}

/* NAME[:TYPE]:COUNT */
static inline void scene_expect(struct scene *scene, const char *item)
{
    AUTO(strv) parts = {0};
    struct gres_spec *spec = vec_push(&scene->setup.node.gres);

    strv_split(&parts, item, ":");
    spec->name = str_copy(parts.items[0]);
    spec->type = parts.count > 2 ? str_copy(parts.items[1]) : NULL;
    assert_true(str_to_int(parts.items[parts.count - 1], 0, INT64_MAX, &spec->count));
    strv_add(&scene->setup.settings.gres_types, spec->name);
}

/*
 * Two sockets of four cores, whose threads the kernel numbers N and N + 8. `gres` is the node's
 * Gres=, or NULL if no file names the node.
 */
static inline struct scene scene_of(const char *gres, enum autodetect autodetect)
{
    struct scene scene = {
        .setup = {.node = {str_copy("n1"), .where = gres ? str_copy("slurm.conf:7") : NULL},
                  .autodetect = autodetect},
        .machine = {.cpus = 16, .sockets = 2, .cores = 8, .mem_mib = 64000},
    };
    AUTO(strv) items = {0};

    for (int cpu = 0; cpu < 16; cpu++)
        *vec_push(&scene.machine.os_cpus) = cpu / 2 + cpu % 2 * 8;
    strv_split(&items, gres ?: "", ",");
    vec_each (item, &items)
        scene_expect(&scene, *item);
    return scene;
}

/* A line of gres.conf. `files` are what follows /dev/, with commas between; they exist. */
static inline struct gres_line *scene_line(struct scene *scene, const char *name, const char *type,
                                           const char *files)
{
    struct gres_line *line = vec_push(&scene->setup.gres_lines);
    AUTO(strv) names = {0};

    *line = (struct gres_line){.name = str_copy(name),
                               .type = str_copy(type),
                               .where = str_format("gres.conf:%zu", scene->setup.gres_lines.count)};
    strv_split(&names, files ?: "", ",");
    vec_each (file, &names) {
        struct device_file device = {str_format("/dev/%s", *file), 240,
                                     (int64_t)scene->existing.count};

        if (str_to_int(str_after(*file, "nvidia") ?: "", 0, 255, &device.minor))
            device.major = NVIDIA_MAJOR;
        strv_add(&line->files, device.path);
        *vec_push(&scene->existing) = device;
    }
    return line;
}

static inline void scene_remove_file(struct scene *scene, const char *path)
{
    vec_each (file, &scene->existing)
        if (str_equal(file->path, path))
            *file = (device_file_done(file), (struct device_file){str_copy("")});
}

/* The next in PCI order. */
static inline struct gpu *scene_gpu(struct scene *scene, const char *model, int minor)
{
    struct gpu *gpu = vec_push(&scene->found.gpus);

    *gpu = (struct gpu){
        .uuid = str_format("GPU-%d", minor),
        .model = str_copy(model),
        .type = gpu_type_of_model(model),
        .pci = str_format("0000:%02zx:00.0", scene->found.gpus.count),
        .file = str_format("/dev/nvidia%d", minor),
        .major = NVIDIA_MAJOR,
        .minor = minor,
    };
    return gpu;
}

/* One of which only the address is known. */
static inline void scene_silent_gpu(struct scene *scene, const char *problem, bool failed)
{
    struct gpu *gpu = vec_push(&scene->found.gpus);

    *gpu = (struct gpu){.pci = str_format("0000:%02zx:00.0", scene->found.gpus.count),
                        .problem = str_copy(problem),
                        .failed = failed};
}

/* A slice of the A100 with this minor. */
static inline void scene_slice(struct scene *scene, const char *profile, int minor, int capability)
{
    struct gpu *gpu = scene_gpu(scene, "NVIDIA A100", minor);

    str_move(&gpu->uuid, str_format("MIG-%d", capability));
    str_move(&gpu->type, str_format("nvidia_a100_%s", profile));
    gpu->mig_profile = str_copy(profile);
    *vec_push(&gpu->more_files) =
        (struct device_file){str_format("/dev/cap%d", capability), 235, capability};
}

static inline struct inventory *scene_merge(struct scene *scene)
{
    inventory_done(&scene->inventory);
    strv_done(&scene->decisions);
    scene->inventory = merge_inventory(&scene->setup, &scene->machine, &scene->found,
                                       &scene->existing, &scene->decisions);
    return &scene->inventory;
}

/* TYPE@FILE for each, with `-` for none, then `?` if it is unverified and `!` for a problem. */
static inline char *scene_list(const struct gpu_list *gpus)
{
    struct buf text = {0};

    vec_each (gpu, gpus) {
        buf_separate(&text, " ");
        buf_printf(&text, "%s@%s%s%s", gpu->type ?: "-",
                   gpu->file ? str_after(gpu->file, "/dev/") : "-", gpu->unverified ? "?" : "",
                   gpu->problem ? "!" : "");
    }
    return buf_take(&text);
}

#define assert_offers(scene, expected) assert_text(scene_list(&scene_merge(scene)->gpus), expected)

#define assert_notes(scene, part)                                             \
    do {                                                                      \
        AUTO_FREE char *notes_ = strv_join(&(scene)->inventory.notes, " / "); \
        assert_contains(notes_, part);                                        \
    } while (0)
