/* Lines of gres.conf on which slurmd stops, whatever slurm.conf expects. */
#include <inttypes.h>

#include "doctor/checks.h"
#include "model/hostlist.h"

static void report_twice(struct site *site, const struct gpu_line *line, const struct strv *twice,
                         const struct strv *rest, const struct group *group)
{
    const struct pair *pair = statement_find(line->statement, "File") ?: line->statement->items;
    AUTO_FREE char *nodes = names_in_brief(&group->names);
    AUTO_FREE char *files = names_in_brief(twice);
    AUTO_FREE char *kept = hostlist_compress(rest);
    struct diagnosis *diagnosis = diagnose(&site->diagnoses, CODE_DUPLICATE_DEVICE, SEVERITY_ERROR,
                                           pair, "gres.conf names %s twice for %s", files, nodes);

    diagnosis_explain(diagnosis,
                      "slurmd stops with \"duplicate device file name\". A line with no NodeName= "
                      "counts for every node, also for one that has lines of its own.");
    diagnosis_advise(diagnosis, "Name each file once.");
    if (line->readers > group->names.count || line->gres->count)
        return;
    if (rest->count)
        fix_value(fix_for(site, diagnosis), pair, kept);
    else
        fix_remove_statement(fix_for(site, diagnosis), line->statement);
}

/* MIG slices all have their card's file among their MultipleFiles=. */
static void check_duplicates(struct site *site, struct group *group)
{
    AUTO(name_index) seen = {0};

    vec_each (each, &group->lines) {
        const struct gres_line *line = (*each)->gres;
        AUTO(strv) twice = {0}, rest = {0};

        if (line->multiple_files)
            continue;
        vec_each (file, &line->files) {
            bool is_new = name_index_find(&seen, *file) < 0;

            strv_add(is_new ? &rest : &twice, *file);
            if (is_new)
                name_index_add(&seen, *file, 0);
        }
        group->has_duplicates |= twice.count > 0;
        if (twice.count)
            report_twice(site, *each, &twice, &rest, group);
    }
}

static void report_mixture(struct site *site, const struct group *group, const struct pair *pair,
                           const char *what)
{
    AUTO_FREE char *nodes = names_in_brief(&group->names);
    struct diagnosis *diagnosis =
        diagnose(&site->diagnoses, CODE_TYPE_MISMATCH, SEVERITY_ERROR, pair,
                 "%s gives a type to only some of the GPUs of %s", what, nodes);

    diagnosis_explain(diagnosis,
                      "slurmd stops: either all of a node's GPUs have a type, or none has.");
    diagnosis_advise(diagnosis, "Give each a type, the same in Gres= and in gres.conf.");
}

static void check_mixture(struct site *site, const struct group *group)
{
    const struct gpu_line *untyped = NULL;
    bool has_typed_line = false, has_typed_spec = false, has_untyped_spec = false;

    vec_each (line, &group->lines) {
        has_typed_line |= (*line)->gres->type != NULL;
        untyped = (*line)->gres->type ? untyped : *line;
    }
    vec_each (spec, &group->node->gres)
        if (str_equal(spec->name, "gpu"))
            *(spec->type ? &has_typed_spec : &has_untyped_spec) = true;
    if (has_typed_line && untyped)
        report_mixture(site, group, untyped->statement->items, "gres.conf");
    if (has_typed_spec && has_untyped_spec)
        report_mixture(site, group, group_pair(group, "Gres"), "Gres=");
}

static void check_methods(struct site *site, const struct group *group)
{
    if (!group->autodetect_clash)
        return;

    AUTO_FREE char *nodes = names_in_brief(&group->names);
    struct diagnosis *diagnosis = diagnose(
        &site->diagnoses, CODE_INVALID_LINE, SEVERITY_ERROR, group->autodetect_at,
        "line %" PRId64 " gives %s another AutoDetect=", group->autodetect_clash->at.line, nodes);
    diagnosis_explain(diagnosis, "slurmd stops when two lines that name its node disagree.");
    diagnosis_advise(diagnosis, "Keep one.");
}

void check_gpu_lines(struct site *site)
{
    vec_each (group, &site->groups) {
        check_duplicates(site, group);
        check_mixture(site, group);
        check_methods(site, group);
    }
}
