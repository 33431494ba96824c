/* Says why a GPU is missing or left out, and what to write instead. */
#include <inttypes.h>

#include "base/str.h"
#include "gpu/merge/state.h"

/* The item of Gres= that it counts towards, or would if the count were higher. Or NULL. */
static const struct gres_spec *spec_for(const struct merge *merge,
                                        const struct candidate *candidate)
{
    const struct gres_spec *longest = NULL;

    if (candidate->spec)
        return candidate->spec;
    vec_each (spec, &merge->setup->node.gres)
        if (str_equal(spec->name, "gpu") && choice_fits(spec, candidate) &&
            (!longest || strlen(spec->type ?: "") > strlen(longest->type ?: "")))
            longest = spec;
    return longest;
}

static void tally(struct gres_specs *specs, const char *type)
{
    vec_each (spec, specs) {
        if (str_equal(spec->type, type)) {
            spec->count++;
            return;
        }
    }
    *vec_push(specs) = (struct gres_spec){"gpu", (char *)type, 1};
}

/* The Gres= that would take every candidate, and keeps the types that already fit. */
static char *matching_gres(const struct merge *merge)
{
    struct gres_specs borrowed = {0};
    AUTO(strv) items = {0};

    vec_each (candidate, &merge->candidates) {
        const struct gres_spec *spec = spec_for(merge, candidate);

        if (candidate->spec || !candidate->offered)
            tally(&borrowed, spec ? spec->type : candidate_type(candidate));
    }
    vec_each (spec, &merge->setup->node.gres)
        if (!str_equal(spec->name, "gpu"))
            *vec_push(&borrowed) = *spec;
    vec_each (spec, &borrowed) {
        AUTO_FREE char *item = gres_spec_format(spec);

        strv_add(&items, item);
    }
    vec_free(&borrowed);
    return strv_join(&items, ",");
}

static bool expects_gpus(const struct merge *merge)
{
    vec_each (spec, &merge->setup->node.gres)
        if (str_equal(spec->name, "gpu"))
            return true;
    return false;
}

static bool has_gpu_line(const struct merge *merge)
{
    vec_each (line, &merge->setup->gres_lines)
        if (str_equal(line->name, "gpu"))
            return true;
    return false;
}

/* Those of the candidates that are left out, as a list; "" if none is. */
static char *spare_types(const struct merge *merge)
{
    AUTO(strv) types = {0};

    vec_each (candidate, &merge->candidates) {
        const char *type = candidate_type(candidate);

        if (!candidate->offered && type && !strv_contains(&types, type))
            strv_add(&types, type);
    }
    return strv_join(&types, ", ");
}

static char *advise_a_line(const struct node_config *node, const struct gres_spec *spec)
{
    AUTO_FREE char *type = spec->type ? str_format(" Type=%s", spec->type) : str_copy("");
    AUTO_FREE char *minors =
        spec->count > 1 ? str_format("[0-%" PRId64 "]", spec->count - 1) : str_copy("0");

    return str_format("gres.conf has no line for this node's GPUs, and AutoDetect is off\n"
                      "Add `NodeName=%s AutoDetect=full`, or one like "
                      "`NodeName=%s Name=gpu%s File=/dev/nvidia%s`.",
                      node->name, node->name, type, minors);
}

char *advice_missing(const struct merge *merge, const struct gres_spec *spec)
{
    const struct node_config *node = &merge->setup->node;
    bool detecting = merge->setup->autodetect != AUTODETECT_OFF;
    int64_t present = MIN(spec->count, MERGE_GPUS_MAX) - choice_shortfall(merge, spec);
    AUTO_FREE char *asked = gres_spec_format(spec);
    AUTO_FREE char *spare = spare_types(merge);
    AUTO_FREE char *matching = matching_gres(merge);

    if (*spare)
        return str_format("type mismatch: Gres= expects %s, but %s %s\n"
                          "Write Gres=%s at %s.",
                          asked, detecting ? "what was found is" : "gres.conf gives", spare,
                          matching, node->where);
    if (merge->found->problem)
        return str_copy(merge->found->problem);
    if (!detecting && !has_gpu_line(merge))
        return advise_a_line(node, spec);
    if (!detecting)
        return str_format("Gres= expects %s, but gres.conf gives this node only %" PRId64 "\n"
                          "Add the rest to gres.conf, or lower the count at %s.",
                          asked, present, node->where);
    return str_format("fewer GPUs were found than are configured: %" PRId64 " for %s\n"
                      "Compare `berth gpus` with `lspci`. If it has gone for good, lower the count "
                      "at %s.",
                      present, asked, node->where);
}

static char *advise_gres(const struct merge *merge, const char *matching)
{
    const struct node_setup *setup = merge->setup;

    return str_format("the node's line has no Gres= for GPUs\n"
                      "Add Gres=%s to NodeName=%s at %s.",
                      matching, setup->node.name, setup->node.where);
}

char *advice_left_out(const struct merge *merge, const struct candidate *candidate)
{
    const struct gres_spec *spec = spec_for(merge, candidate);
    const char *where = merge->setup->node.where;
    AUTO_FREE char *matching = matching_gres(merge);

    if (!expects_gpus(merge))
        return advise_gres(merge, matching);
    if (!spec)
        return str_format("no type in Gres= matches %s\nWrite Gres=%s at %s.",
                          candidate_type(candidate), matching, where);

    AUTO_FREE char *asked = gres_spec_format(spec);
    return str_format("Gres= asks for only %s\nTo offer all, write Gres=%s at %s.", asked, matching,
                      where);
}
