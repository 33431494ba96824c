/* Lists every GPU that the node could offer, joining gres.conf's lines to the detected ones. */
#include "base/str.h"
#include "gpu/merge/state.h"

/* The files of one GPU in a line: all of MultipleFiles=, or one of File=. */
struct naming {
    const struct gres_line *line;
    char *const *paths;
    size_t path_count;
    size_t named_as;
};

struct namings {
    VEC_OF(struct naming);
};

const char *candidate_type(const struct candidate *candidate)
{
    return candidate->line && candidate->line->type ? candidate->line->type : candidate->gpu.type;
}

const char *candidate_name(const struct candidate *candidate)
{
    const struct gpu *gpu = &candidate->gpu;

    if (gpu->mig_profile && gpu->uuid)
        return gpu->uuid;
    return gpu->file ?: gpu->pci ?: gpu->uuid ?: "an unidentified GPU";
}

static bool names(const struct naming *naming, const char *path)
{
    for (size_t i = 0; i < naming->path_count; i++)
        if (str_equal(naming->paths[i], path))
            return true;
    return false;
}

/* A path may be another name for the GPU's file, as those in /dev/dri/by-path are. */
static bool is_file_of(const struct merge *merge, const char *path, const struct gpu *gpu)
{
    const struct device_file *file = device_files_find(merge->existing, path);

    if (file && file->major && file->major == gpu->major && file->minor == gpu->minor)
        return true;
    return str_equal(path, gpu->file) || device_files_find(&gpu->more_files, path);
}

/* MIG slices share their parent's file: File= means them all, and MultipleFiles= tells one. */
static bool means(const struct merge *merge, const struct naming *naming, const struct gpu *gpu)
{
    bool named = false;

    if (gpu->mig_profile && naming->path_count > 1)
        vec_each (file, &gpu->more_files)
            if (!names(naming, file->path))
                return false;
    for (size_t i = 0; i < naming->path_count; i++)
        named |= is_file_of(merge, naming->paths[i], gpu);
    return named;
}

static void attach(struct candidate *candidate, const struct naming *naming)
{
    candidate->line = naming->line;
    candidate->named_as = naming->named_as;
}

static void check_type(struct merge *merge, const struct candidate *candidate)
{
    const struct gres_line *line = candidate->line;

    if (line->type && candidate->gpu.type && !choice_type_describes(line->type, &candidate->gpu))
        merge_note(merge,
                   "%s: Type=%s is kept, but does not describe the %s that was detected\n"
                   "If it is not meant as a nickname, write Type=%s, and the same in Gres=.",
                   line->where, line->type, candidate->gpu.model ?: candidate->gpu.type,
                   candidate->gpu.type);
}

/* Returns whether detection has reported the GPU. */
static bool join_by_file(struct merge *merge, const struct naming *naming)
{
    bool reported = false;

    vec_each (candidate, &merge->candidates) {
        if (!means(merge, naming, &candidate->gpu))
            continue;
        reported = true;
        if (!candidate->line) {
            attach(candidate, naming);
            check_type(merge, candidate);
        }
    }
    return reported;
}

static struct gpu unverified_gpu(const struct merge *merge, const struct naming *naming)
{
    struct gpu gpu = {.vendor = GPU_UNKNOWN_VENDOR, .unverified = true};
    struct device_file first = merge_file(merge, naming->paths[0], &gpu.problem);

    gpu.file = first.path;
    gpu.major = first.major;
    gpu.minor = first.minor;
    for (size_t i = 1; i < naming->path_count; i++)
        *vec_push(&gpu.more_files) = merge_file(merge, naming->paths[i], &gpu.problem);
    if (str_after(gpu.file, "/dev/nvidia") || gpu.major == NVIDIA_MAJOR)
        gpu.vendor = GPU_NVIDIA;
    if (gpu.problem && merge->found->problem)
        str_move(&gpu.problem, str_format("%.*s: %s", (int)strcspn(gpu.problem, "\n"), gpu.problem,
                                          merge->found->problem));
    return gpu;
}

/* A GPU that is lost, or only on the bus so far, may not know which file is its own. */
static struct candidate *find_fileless(struct merge *merge, enum gpu_vendor vendor)
{
    vec_each (candidate, &merge->candidates) {
        const struct gpu *gpu = &candidate->gpu;

        if (!candidate->line && !gpu->file && gpu->problem &&
            (gpu->vendor == vendor || (vendor == GPU_UNKNOWN_VENDOR && gpu->vendor != GPU_NVIDIA)))
            return candidate;
    }
    return NULL;
}

/* A fault outlives the GPU's file, but where detection does not work the file has the last word. */
static void lend_file(struct merge *merge, struct candidate *candidate, struct gpu *named)
{
    struct gpu *gpu = &candidate->gpu;

    gpu->file = TAKE(named->file);
    gpu->major = named->major;
    gpu->minor = named->minor;
    if (!gpu->more_files.count)
        gpu->more_files = TAKE(named->more_files);
    if (merge->found->problem && !gpu->failed && !named->problem) {
        str_set(&gpu->problem, NULL);
        gpu->unverified = true;
    }
}

static struct candidate *insert(struct merge *merge, size_t index, struct gpu gpu)
{
    struct candidate *slot = vec_insert(&merge->candidates, index);

    *slot = (struct candidate){gpu};
    return slot;
}

/* Before the first with a higher file. One with no file goes after all that are not simulated. */
static size_t place_of(const struct merge *merge, const char *file)
{
    size_t index = 0;

    vec_each (candidate, &merge->candidates) {
        const struct gpu *gpu = &candidate->gpu;

        if (gpu->vendor == GPU_SIMULATED || (file && gpu->file && strverscmp(gpu->file, file) > 0))
            break;
        index++;
    }
    return index;
}

static void add_unreported(struct merge *merge, const struct naming *naming)
{
    AUTO(gpu) named = unverified_gpu(merge, naming);
    struct candidate *candidate = find_fileless(merge, named.vendor);
    size_t index = place_of(merge, named.file);

    if (candidate)
        lend_file(merge, candidate, &named);
    else
        candidate = insert(merge, index, TAKE(named));
    attach(candidate, naming);
}

static bool is_repeated(struct merge *merge, const struct naming *naming)
{
    vec_each (candidate, &merge->candidates) {
        if (naming->path_count == 1 && str_equal(candidate->gpu.file, naming->paths[0])) {
            merge_note(merge, "%s: %s is named twice, and counts once\nRemove one of the two.",
                       naming->line->where, naming->paths[0]);
            return true;
        }
    }
    return false;
}

static void add_counted(struct merge *merge, const struct gres_line *line, size_t *named)
{
    for (int64_t i = 0; i < MIN(line->count ?: 1, MERGE_GPUS_MAX); i++) {
        struct gpu gpu = {.uuid = str_format("COUNTED-%zu", *named),
                          .vendor = GPU_UNKNOWN_VENDOR,
                          .unverified = true};

        attach(insert(merge, place_of(merge, NULL), gpu),
               &(struct naming){line, .named_as = ++*named});
    }
}

/* A line with no file only adds its Cores=, Flags= and so on to what was detected. */
static void join_by_type(struct merge *merge, const struct gres_line *line)
{
    vec_each (candidate, &merge->candidates)
        if (!candidate->line && candidate->gpu.vendor != GPU_SIMULATED &&
            (!line->type || choice_type_describes(line->type, &candidate->gpu)))
            candidate->line = line;
}

static struct namings list_namings(const struct gres_lines *lines)
{
    struct namings namings = {0};

    vec_each (line, lines) {
        size_t step = line->multiple_files ? line->files.count : 1;

        for (size_t i = 0; str_equal(line->name, "gpu") && i < line->files.count; i += step) {
            struct naming naming = {line, &line->files.items[i], step, namings.count + 1};

            *vec_push(&namings) = naming;
        }
    }
    return namings;
}

/* Returns how many GPUs the lines name. */
static size_t join_lines_with_files(struct merge *merge)
{
    struct namings all = list_namings(&merge->setup->gres_lines), unreported = {0};
    size_t named = all.count;

    vec_each (naming, &all)
        if (!join_by_file(merge, naming))
            *vec_push(&unreported) = *naming;
    vec_each (naming, &unreported)
        if (!is_repeated(merge, naming))
            add_unreported(merge, naming);
    vec_free(&all);
    vec_free(&unreported);
    return named;
}

/* Where the files leave it open, real GPUs are better than counted ones. */
static bool is_only_counted(const struct merge *merge, const struct gres_line *line)
{
    const struct gpu_list *found = &merge->found->gpus;
    bool none_found = !found->count || found->items[0].vendor == GPU_SIMULATED;

    return merge->setup->autodetect == AUTODETECT_OFF || strv_contains(&line->flags, "countonly") ||
           (merge->setup->autodetect_unsaid && none_found &&
            merge->found->driver_state != DRIVER_UNKNOWN &&
            merge->found->driver_state != DRIVER_WAKING);
}

void candidates_gather(struct merge *merge)
{
    vec_each (gpu, &merge->found->gpus)
        *vec_push(&merge->candidates) = (struct candidate){gpu_copy(gpu), gpu};

    size_t named = join_lines_with_files(merge);
    vec_each (line, &merge->setup->gres_lines) {
        if (!str_equal(line->name, "gpu") || line->files.count)
            continue;
        if (is_only_counted(merge, line))
            add_counted(merge, line, &named);
        else
            join_by_type(merge, line);
    }
}
