/* Decides which candidates count towards which item of Gres=. */
#include "base/str.h"
#include "gpu/merge/state.h"

/* From best to worst. All items get their GPUs of one fit before any gets those of the next. */
enum fit {
    FIT_LINE,      /* its line gives the very same type */
    FIT_DESCRIBED, /* the type is part of its own, or is its architecture */
    FIT_SLICE,     /* likewise, but it is a MIG slice and the type may mean only its parent */
    FIT_NAMED,     /* the item has no type, or gres.conf names a GPU of no known type */
    FIT_POSSIBLE,  /* nothing is known of it yet, and it may never work */
    FIT_SIMULATED, /* the item has no type */
    FIT_NONE,
};

bool choice_type_describes(const char *type, const struct gpu *gpu)
{
    return (gpu->type && strcasestr(gpu->type, type)) ||
           (gpu->architecture && strcasecmp(gpu->architecture, type) == 0);
}

static enum fit untyped_fit(const struct candidate *candidate)
{
    const struct gpu *gpu = &candidate->gpu;

    if (gpu->vendor == GPU_SIMULATED)
        return FIT_SIMULATED;
    return candidate->named_as || gpu->type || gpu->file || gpu->failed ? FIT_NAMED : FIT_POSSIBLE;
}

static enum fit fit_of(const char *type, const struct candidate *candidate)
{
    const struct gpu *gpu = &candidate->gpu;
    const char *line_type = candidate->named_as ? candidate->line->type : NULL;

    if (!type || (!line_type && !gpu->type))
        return untyped_fit(candidate);
    if (line_type && strcasecmp(line_type, type) == 0)
        return FIT_LINE;
    if (!choice_type_describes(type, gpu) && !(line_type && strcasestr(line_type, type)))
        return FIT_NONE;
    return gpu->mig_profile && !strcasestr(type, gpu->mig_profile) ? FIT_SLICE : FIT_DESCRIBED;
}

bool choice_fits(const struct gres_spec *spec, const struct candidate *candidate)
{
    return fit_of(spec->type, candidate) != FIT_NONE;
}

int64_t choice_shortfall(const struct merge *merge, const struct gres_spec *spec)
{
    int64_t lacking = str_equal(spec->name, "gpu") ? MIN(spec->count, MERGE_GPUS_MAX) : 0;

    vec_each (candidate, &merge->candidates)
        lacking -= candidate->spec == spec;
    return lacking;
}

/* As in Slurm: those that gres.conf names first, in its order, and then the lowest files. */
static bool is_preferred(const struct candidate *a, const struct candidate *b)
{
    if (a->named_as != b->named_as)
        return a->named_as && (!b->named_as || a->named_as < b->named_as);
    if (a->gpu.file && b->gpu.file)
        return strverscmp(a->gpu.file, b->gpu.file) < 0;
    return a < b;
}

static struct candidate *best_candidate(struct merge *merge, const char *type, enum fit fit)
{
    struct candidate *best = NULL;

    vec_each (candidate, &merge->candidates)
        if (!candidate->offered && fit_of(type, candidate) == fit &&
            (!best || is_preferred(candidate, best)))
            best = candidate;
    return best;
}

static void fill(struct merge *merge, const struct gres_spec *spec, enum fit fit)
{
    for (int64_t lacking = choice_shortfall(merge, spec); lacking > 0; lacking--) {
        struct candidate *best = best_candidate(merge, spec->type, fit);

        if (!best)
            return;
        best->offered = true;
        best->spec = spec;
    }
}

/* Longer types first, so that `a100` does not take the GPUs of `a100_80gb`. */
static int compare_specs(const void *left, const void *right)
{
    const struct gres_spec *a = *(const struct gres_spec *const *)left;
    const struct gres_spec *b = *(const struct gres_spec *const *)right;

    return (int)strlen(b->type ?: "") - (int)strlen(a->type ?: "") ?: (int)(a - b);
}

static void fill_all(struct merge *merge)
{
    VEC(const struct gres_spec *) specs = {0};

    vec_each (spec, &merge->setup->node.gres)
        *vec_push(&specs) = spec;
    if (specs.count)
        qsort(specs.items, specs.count, VEC_ITEM_SIZE(&specs), compare_specs);
    for (enum fit fit = 0; fit < FIT_NONE; fit++)
        vec_each (spec, &specs)
            fill(merge, *spec, fit);
    vec_free(&specs);
}

static bool asks_for_simulated(const struct merge *merge)
{
    vec_each (candidate, &merge->candidates)
        if (candidate->spec && candidate->gpu.vendor == GPU_SIMULATED)
            return true;
    return false;
}

/* The detected GPU that all the others are like, or NULL. */
static const struct gpu *only_kind(const struct gpu_list *gpus)
{
    const struct gpu *kind = NULL;

    vec_each (gpu, gpus) {
        if (!gpu->type || gpu->vendor == GPU_SIMULATED)
            continue;
        if (kind && !str_equal(kind->type, gpu->type))
            return NULL;
        kind = gpu;
    }
    return kind;
}

/* A GPU that has failed may not tell its type. Among equals it is one more, and keeps its place. */
static void presume_types(struct merge *merge)
{
    const struct gpu *kind = only_kind(&merge->found->gpus);

    vec_each (candidate, &merge->candidates) {
        struct gpu *gpu = &candidate->gpu;

        if (kind && gpu->failed && !gpu->type && gpu->vendor == kind->vendor) {
            str_set(&gpu->type, kind->type);
            str_set(&gpu->architecture, kind->architecture);
        }
    }
}

void choice_make(struct merge *merge)
{
    presume_types(merge);
    fill_all(merge);

    bool all = !node_setup_is_configured(merge->setup), simulated = !asks_for_simulated(merge);
    vec_each (candidate, &merge->candidates)
        candidate->offered |= all || (simulated && candidate->gpu.vendor == GPU_SIMULATED);
}
