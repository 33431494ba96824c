#include "doctor/refit.h"

#include "conf/resources.h"
#include "doctor/checks.h"
#include "gpu/conf_lines.h"

void refit_tally(struct gres_specs *gpus, const char *type, int64_t count)
{
    vec_each (spec, gpus) {
        if (spec->type == type || word_is(spec->type, type)) {
            spec->count += MIN(count, INT64_MAX - spec->count);
            return;
        }
    }
    *vec_push(gpus) = (struct gres_spec){str_copy("gpu"), str_copy(type), count};
}

char *refit_expected(const struct node_config *node)
{
    AUTO(gres_specs) gpus = {0};

    vec_each (spec, &node->gres)
        if (str_equal(spec->name, "gpu"))
            refit_tally(&gpus, spec->type, spec->count);
    return resources_format(&gpus);
}

char *refit_gres(const struct node_config *node, const struct gres_specs *gpus)
{
    AUTO(gres_specs) all = {0};

    vec_each (spec, gpus)
        *vec_push(&all) = gres_spec_copy(spec);
    vec_each (spec, &node->gres)
        if (!str_equal(spec->name, "gpu"))
            *vec_push(&all) = gres_spec_copy(spec);
    return resources_format(&all);
}

static bool are_alike(const struct gpu_list *gpus)
{
    vec_each (gpu, gpus)
        if (!str_equal(gpu->type, gpus->items->type))
            return false;
    return true;
}

/* Job scripts have the site's names in them, so those stay wherever Slurm would accept them. */
static const char *type_for(const struct group *group, const struct gpu_list *gpus,
                            const struct gpu *gpu)
{
    const struct gres_spec *last = NULL;
    const char *best = NULL;
    int count = 0;

    vec_each (spec, &group->node->gres) {
        if (!str_equal(spec->name, "gpu"))
            continue;
        last = spec;
        count++;
        /* A card's name is part of its slices' names, and would lump them all together. */
        if (spec->type && strcasestr(gpu->type, spec->type) &&
            strlen(spec->type) > strlen(best ?: "") &&
            (!gpu->mig_profile || strcasestr(spec->type, gpu->mig_profile)))
            best = spec->type;
    }
    if (count == 1 && !gpu->mig_profile &&
        (!last->type || (!group_detects(group) && are_alike(gpus))))
        return last->type;
    return best ?: gpu->type;
}

static bool has_own_statement(const struct site *site, const struct group *group)
{
    return str_equal(group->statement->items->value, site->here->name);
}

static bool has_own_lines(const struct group *group)
{
    vec_each (line, &group->lines)
        if ((*line)->readers > 1 || (*line)->gres->autodetect || (*line)->gres->nodes.count > 1)
            return false;
    return true;
}

static void offer(struct site *site, struct diagnosis *diagnosis, const char *gres,
                  const struct strv *lines)
{
    const struct group *group = group_of(site, site->here);
    struct fix fix = fix_for(site, diagnosis);

    if (!has_own_statement(site, group) || !has_own_lines(group)) {
        diagnosis_advise(diagnosis,
                         "Other nodes share its lines. Give %s a NodeName= line of its own "
                         "with this Gres=%s:\nGres=%s",
                         site->here->name, lines->count ? ", and these lines in gres.conf" : "",
                         gres);
        vec_each (line, lines)
            diagnosis_advise(diagnosis, "\n%s", *line);
        return;
    }
    diagnosis_advise(diagnosis,
                     "Describe the GPUs that this machine has, and restart slurmctld and slurmd.");
    gres_types_fix(fix);
    fix_set(fix, group->statement, "Gres", gres);
    vec_each (line, &group->lines)
        fix_remove_statement(fix, (*line)->statement);
    vec_each (line, lines)
        fix_append(fix, GRES_CONF, *line);
}

bool refit_to_machine(struct site *site, struct diagnosis *diagnosis)
{
    const struct gpu_list *found = &site->found.gpus;
    const struct group *group = group_of(site, site->here);
    AUTO(gpu_survey) renamed = gpu_survey_copy(&site->found);
    AUTO(gres_specs) specs = {0};
    AUTO(strv) lines = {0};

    vec_each (gpu, found)
        if (!gpu->type || !gpu->file)
            return false;
    vec_each (gpu, &renamed.gpus) {
        str_set(&gpu->type, type_for(group, found, &found->items[gpu - renamed.gpus.items]));
        refit_tally(&specs, gpu->type, 1);
        if (!group_detects(group) || group->lines.count ||
            diagnosis->code == CODE_AUTODETECT_UNAVAILABLE)
            *vec_push(&lines) =
                conf_lines_gpu(site->here->name, &site->referral->machine, &renamed.gpus, gpu);
    }

    AUTO_FREE char *gres = refit_gres(site->here, &specs);
    if (found->count)
        offer(site, diagnosis, gres, &lines);
    return found->count;
}
