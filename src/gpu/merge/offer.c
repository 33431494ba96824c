/* Turns the candidates into the inventory's GPUs, placeholders and left-out list. */
#include "base/str.h"
#include "gpu/merge/state.h"

/* The candidate behind each of the inventory's GPUs, or NULL for a placeholder. */
struct order {
    VEC_OF(const struct candidate *);
};

static const struct {
    const char *flag;
    enum gpu_vendor vendor;
} variable_table[GPU_VARIABLE_COUNT] = {
    [GPU_VARIABLE_CUDA] = {"nvidia_gpu_env", GPU_NVIDIA},
    [GPU_VARIABLE_ROCR] = {"amd_gpu_env", GPU_AMD},
    [GPU_VARIABLE_ZE] = {"intel_gpu_env", GPU_INTEL},
    [GPU_VARIABLE_OPENCL] = {"opencl_env", GPU_UNKNOWN_VENDOR},
};

static bool sets_variables(const struct gres_line *line)
{
    for (int i = 0; i < GPU_VARIABLE_COUNT; i++)
        if (strv_contains(&line->flags, variable_table[i].flag))
            return true;
    return strv_contains(&line->flags, "no_gpu_env");
}

/* A line that says nothing of variables follows the last one of its type that does. Or NULL. */
static const struct strv *variable_flags(const struct merge *merge, const struct gres_line *own)
{
    const struct strv *flags = NULL;

    vec_each (line, &merge->setup->gres_lines)
        if (own && line <= own && str_equal(line->name, "gpu") &&
            str_equal(line->type, own->type) && sets_variables(line))
            flags = &line->flags;
    return flags;
}

struct bitmap offer_variables(enum gpu_vendor vendor, const struct strv *flags)
{
    struct bitmap variables = {0};

    if (vendor == GPU_SIMULATED)
        vendor = GPU_NVIDIA;
    for (int i = 0; i < GPU_VARIABLE_COUNT; i++)
        if (flags ? strv_contains(flags, variable_table[i].flag)
                  : vendor == GPU_UNKNOWN_VENDOR || vendor == variable_table[i].vendor)
            bitmap_set(&variables, i);
    return variables;
}

/* Links= has -1 for the device itself. */
static struct ints parse_links(const char *text)
{
    AUTO(strv) counts = {0};
    struct ints links = {0};

    strv_split(&counts, text, ",");
    vec_each (count, &counts)
        str_to_int(*count, 0, INT32_MAX, vec_push(&links));
    return links;
}

/* Links= and detection count every device, and the inventory only those that it has. */
static struct ints links_of(const struct merge *merge, const struct candidate *candidate,
                            const struct order *order)
{
    const char *text = candidate->line ? candidate->line->links : NULL;
    AUTO(ints) written = text ? parse_links(text) : (struct ints){0}, links = {0};
    const struct ints *all = text ? &written : &candidate->gpu.links;
    int64_t total = 0;

    vec_each (each, order) {
        const struct candidate *peer = *each;
        int64_t *link = vec_push(&links);

        if (!peer || (!text && !peer->detected))
            continue;

        size_t index = (size_t)(text ? peer - merge->candidates.items
                                     : peer->detected - merge->found->gpus.items);
        *link = index < all->count ? all->items[index] : 0;
        total += *link;
    }
    return total ? TAKE(links) : (struct ints){0};
}

static void add_offered(struct merge *merge, const struct candidate *candidate, struct order *order)
{
    struct gpu gpu = gpu_copy(&candidate->gpu);

    str_set(&gpu.type, candidate->spec ? candidate->spec->type : candidate_type(candidate));
    bitmap_done(&gpu.cpus);
    gpu.cpus = affinity_cpus(merge, candidate);
    bitmap_done(&gpu.variables);
    gpu.variables = offer_variables(gpu.vendor, variable_flags(merge, candidate->line));
    merge_decide(merge, "GPU %zu is %s, %s, with type %s: %s", order->count,
                 candidate_name(candidate),
                 gpu.unverified ? "unverified" : gpu.model ?: "of unknown model",
                 gpu.type ?: "(null)", gpu.problem ?: "ready");
    *vec_push(&merge->inventory.gpus) = gpu;
    *vec_push(order) = candidate;
}

static void add_placeholders(struct merge *merge, const struct gres_spec *spec, struct order *order)
{
    int64_t lacking = choice_shortfall(merge, spec);
    AUTO_FREE char *problem = lacking ? advice_missing(merge, spec) : NULL;

    for (; lacking > 0; lacking--) {
        merge_decide(merge, "GPU %zu is missing: %s", order->count, problem);
        *vec_push(&merge->inventory.gpus) = (struct gpu){
            .type = str_copy(spec->type),
            .vendor = GPU_UNKNOWN_VENDOR,
            .problem = str_copy(problem),
        };
        *vec_push(order) = NULL;
    }
}

static void add_all_offered(struct merge *merge, bool simulated, struct order *order)
{
    vec_each (candidate, &merge->candidates)
        if (candidate->offered && (candidate->gpu.vendor == GPU_SIMULATED) == simulated)
            add_offered(merge, candidate, order);
}

/* One that only a line speaks of, and that has no file, is not there to be fenced. */
static void leave_out(struct merge *merge, const struct candidate *candidate, const char *why)
{
    const struct gpu *source = &candidate->gpu;

    merge_decide(merge, "%s is left out: %s", candidate_name(candidate), why);
    if (!candidate->detected && !device_files_find(merge->existing, source->file))
        return;

    struct gpu gpu = gpu_copy(source);
    str_set(&gpu.type, candidate_type(candidate));
    if (!gpu.failed)
        str_set(&gpu.problem, why);
    ints_done(&gpu.links);
    bitmap_done(&gpu.variables);
    /* It still counts in an unfenced job's numbers. */
    gpu.variables = offer_variables(gpu.vendor, NULL);
    *vec_push(&merge->inventory.left_out) = gpu;
}

/* Those that are left out for the same reason share a note. */
static void leave_out_the_rest(struct merge *merge)
{
    AUTO(strv) reasons = {0}, names = {0};

    vec_each (candidate, &merge->candidates) {
        if (!candidate->offered) {
            AUTO_FREE char *why = advice_left_out(merge, candidate);

            leave_out(merge, candidate, why);
            strv_add(&reasons, why);
            strv_add(&names, candidate_name(candidate));
        }
    }
    vec_each (why, &reasons) {
        AUTO(strv) alike = {0};

        for (size_t i = 0; i < reasons.count; i++)
            if (str_equal(reasons.items[i], *why))
                strv_add(&alike, names.items[i]);

        AUTO_FREE char *list = strv_join(&alike, ", ");
        merge_note(merge, "%s %s left out: %s", list, alike.count > 1 ? "are" : "is", *why);
    }
}

void offer_gpus(struct merge *merge)
{
    struct order order = {0};

    add_all_offered(merge, false, &order);
    vec_each (spec, &merge->setup->node.gres)
        add_placeholders(merge, spec, &order);
    add_all_offered(merge, true, &order);
    for (size_t i = 0; i < order.count; i++) {
        struct gpu *gpu = &merge->inventory.gpus.items[i];

        ints_done(&gpu->links);
        if (order.items[i])
            gpu->links = links_of(merge, order.items[i], &order);
    }
    vec_free(&order);
    leave_out_the_rest(merge);
}
