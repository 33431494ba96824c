/* mps and shard, whose counts are spread over the inventory's GPUs. */
#include <inttypes.h>

#include "base/str.h"
#include "gpu/merge/state.h"

/* One item of Gres=, as it is being spread. */
struct spread {
    struct merge *merge;
    const struct gres_spec *spec;
    int64_t *shares; /* by GPU index */
    int64_t lacking;
};

static bool is_of_type(const struct gpu *gpu, const char *type)
{
    return !type || choice_type_describes(type, gpu);
}

/* `path` NULL: any file. */
static bool can_take(const struct spread *spread, size_t index, const char *path)
{
    const struct gpu *gpu = &spread->merge->inventory.gpus.items[index];

    return !spread->shares[index] && is_of_type(gpu, spread->spec->type) &&
           (!path || str_equal(gpu->file, path));
}

/* As in Slurm, the last GPUs get the remainder. Returns whether any GPU could take shares. */
static bool spread_over(struct spread *spread, const char *path, int64_t count)
{
    size_t gpu_count = spread->merge->inventory.gpus.count;
    int64_t takers = 0;

    for (size_t i = 0; i < gpu_count; i++)
        takers += can_take(spread, i, path);
    if (!takers)
        return false;
    spread->lacking -= count;
    for (size_t i = 0; i < gpu_count && takers; i++) {
        if (can_take(spread, i, path)) {
            spread->shares[i] = count / takers--;
            count -= spread->shares[i];
        }
    }
    return true;
}

static void follow_line(struct spread *spread, const struct gres_line *line)
{
    size_t devices = line->multiple_files ? 1 : line->files.count;
    int64_t left = line->count ?: (int64_t)devices;

    for (size_t i = 0; i < devices; i++) {
        const char *path = line->files.items[i];
        int64_t count = left / (int64_t)(devices - i);

        left -= count;
        if (count > spread->lacking)
            merge_note(spread->merge,
                       "gres.conf gives more %s than the %" PRId64 " of Gres=; the last are left "
                       "out\nTo offer all, raise the count at %s.",
                       line->name, spread->spec->count, spread->merge->setup->node.where);
        if (!spread_over(spread, path, MIN(count, spread->lacking)) && !spread->spec->type)
            merge_note(spread->merge,
                       "%s: %s is not the file of a GPU that the node offers, or has its %s "
                       "already\nName each GPU's file once.",
                       line->where, path, line->name);
    }
}

static void add_shares(struct spread *spread, const struct gpu *gpu, int64_t index, int64_t count)
{
    struct gres_item *item = vec_push(&spread->merge->inventory.gres);

    *item = (struct gres_item){
        str_copy(spread->spec->name),      str_copy(gpu->type), count, spread->spec->no_consume,
        .problem = str_copy(gpu->problem), .gpu = index};
    if (gpu->file)
        *vec_push(&item->files) = (struct device_file){str_copy(gpu->file), gpu->major, gpu->minor};
    vec_each (file, &gpu->more_files)
        *vec_push(&item->files) = device_file_copy(file);
}

void shares_offer(struct merge *merge, const struct gres_spec *spec)
{
    const struct gpu_list *gpus = &merge->inventory.gpus;
    AUTO_FREE int64_t *shares = mem_zeroed((gpus->count + 1) * sizeof *shares);
    struct spread spread = {merge, spec, shares, spec->count};

    vec_each (line, &merge->setup->gres_lines)
        if (str_equal(line->name, spec->name))
            follow_line(&spread, line);
    spread_over(&spread, NULL, spread.lacking);
    for (size_t i = 0; i < gpus->count; i++)
        if (shares[i])
            add_shares(&spread, &gpus->items[i], (int64_t)i, shares[i]);
    if (spread.lacking)
        add_shares(&spread,
                   &(struct gpu){.type = spec->type,
                                 .problem = "no GPU is left for these shares\n"
                                            "Make the counts in Gres= and gres.conf agree."},
                   -1, spread.lacking);
}
