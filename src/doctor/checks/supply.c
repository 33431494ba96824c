/*
 * Gres= against gres.conf, as slurmd matches them with no detection: a GPU counts only if it has a
 * file, and towards a typed item only if its line has that very type.
 */
#include <inttypes.h>

#include "conf/resources.h"
#include "doctor/checks.h"
#include "doctor/refit.h"
#include "model/hostlist.h"

#define OWN_GRES_CONF "If each node has a gres.conf of its own, run `berth doctor` there instead."
#define NAME_THE_NODES                                                                       \
    OWN_GRES_CONF " If not, start each line with the NodeName= that it is for; `berth gpus " \
                  "--conf-lines` on a node prints its lines."

/* Nodes of one NodeName= line that are given the same GPUs, by whichever lines. */
struct supply {
    VEC(const struct group *) groups;
    struct strv names;
    struct gres_specs gpus;
    char *text;
    bool is_certain; /* that they read this gres.conf */
    bool is_here;
    bool is_whole; /* no other node is on their line */
};

struct supplies {
    VEC_OF(struct supply);
};

static void supply_done(struct supply *supply)
{
    vec_free(&supply->groups);
    strv_done(&supply->names);
    gres_specs_done(&supply->gpus);
    free(supply->text);
}

static void supplies_done(struct supplies *supplies)
{
    vec_each (supply, supplies)
        supply_done(supply);
    vec_free(supplies);
}

static struct gres_specs gpus_given(const struct group *group)
{
    struct gres_specs gpus = {0};

    vec_each (each, &group->lines) {
        const struct gres_line *line = (*each)->gres;

        if (line->files.count)
            refit_tally(&gpus, line->type, line->multiple_files ? 1 : (int64_t)line->files.count);
    }
    return gpus;
}

static bool falls_short(const struct node_config *node, const struct gres_specs *gpus)
{
    vec_each (spec, &node->gres)
        if (str_equal(spec->name, "gpu") &&
            gpus_of_type(gpus, spec->type) < gpus_of_type(&node->gres, spec->type))
            return true;
    return false;
}

/* Lines for every node that suit no node at all cannot be just one node's own. */
static bool suits_a_node(const struct site *site)
{
    vec_each (group, &site->groups) {
        AUTO(gres_specs) gpus = gpus_given(group);

        if (gres_total(&group->node->gres, "gpu") && !falls_short(group->node, &gpus))
            return true;
    }
    return false;
}

static const struct group *first_group(const struct supply *supply)
{
    return supply->groups.items[0];
}

static void add_group(struct supplies *supplies, const struct group *group, bool is_certain)
{
    AUTO(gres_specs) gpus = gpus_given(group);
    AUTO_FREE char *text = resources_format(&gpus);
    struct supply *same = NULL;

    vec_each (supply, supplies)
        if (str_equal(supply->text, text) && supply->is_certain == is_certain &&
            first_group(supply)->autodetect == group->autodetect &&
            !first_group(supply)->lines.count == !group->lines.count)
            same = supply;
    if (!same) {
        same = vec_push(supplies);
        *same = (struct supply){.gpus = TAKE(gpus), .text = TAKE(text), .is_certain = is_certain};
    }
    *vec_push(&same->groups) = group;
    strv_add_all(&same->names, group->names.items);
    same->is_here |= group->is_here;
}

/* The machine has the last word on what is right. False if the rest of the advice is wanted. */
static bool settle_elsewhere(struct site *site, struct diagnosis *diagnosis,
                             const struct supply *supply)
{
    if (supply->is_certain)
        return supply->is_here && refit_to_machine(site, diagnosis);
    diagnosis_explain(diagnosis, "That is so only where the node reads these very files.");
    diagnosis_advise(diagnosis, NAME_THE_NODES);
    return true;
}

static void follow_gres_conf(struct site *site, struct diagnosis *diagnosis,
                             const struct supply *supply)
{
    const struct group *group = first_group(supply);
    AUTO_FREE char *gres = refit_gres(group->node, &supply->gpus);
    AUTO_FREE char *names = hostlist_compress(&supply->names);

    diagnosis_advise(diagnosis,
                     "See with `berth gpus` on the node which file is right. If gres.conf is,");
    if (supply->is_whole) {
        diagnosis_advise(diagnosis, "make Gres= agree with it.");
        fix_set(fix_for(site, diagnosis), group->statement, "Gres", gres);
    } else {
        diagnosis_advise(diagnosis,
                         "give %s a NodeName= line apart from the others, with:\nGres=%s", names,
                         gres);
    }
}

/* Job scripts ask for the type in Gres=, so it is better added to the lines than dropped. */
static bool add_types(struct site *site, struct diagnosis *diagnosis, const struct supply *supply)
{
    vec_each (group, &supply->groups)
        vec_each (line, &(*group)->lines)
            if ((*line)->gres->type || !(*line)->wanted)
                return false;
    diagnosis_advise(diagnosis, "Give the lines that type.");
    vec_each (group, &supply->groups)
        vec_each (line, &(*group)->lines)
            fix_set(fix_for(site, diagnosis), (*line)->statement, "Type", (*line)->wanted);
    return true;
}

static void report_shortfall(struct site *site, const struct supply *supply, const char *nodes)
{
    const struct group *group = first_group(supply);
    bool has_enough = gres_total(&supply->gpus, "gpu") >= gres_total(&group->node->gres, "gpu");
    AUTO_FREE char *expected = refit_expected(group->node);
    struct diagnosis *diagnosis =
        diagnose(&site->diagnoses, has_enough ? CODE_TYPE_MISMATCH : CODE_GPU_COUNT_MISMATCH,
                 error_if(supply->is_certain), group_pair(group, "Gres"),
                 "Gres= expects %s on %s, but gres.conf gives %s", expected, nodes, supply->text);

    diagnosis_explain(
        diagnosis,
        NODE_INVALID " Its reason says only \"gres/gpu count reported lower than configured\"%s",
        has_enough ? ", because GPUs of another type, or of none, are not counted." : ".");
    if (!settle_elsewhere(site, diagnosis, supply) &&
        !(has_enough && add_types(site, diagnosis, supply)))
        follow_gres_conf(site, diagnosis, supply);
}

static char *nvidia_files(int64_t first, int64_t count)
{
    if (count == 1)
        return str_format("/dev/nvidia%" PRId64, first);
    return str_format("/dev/nvidia[%" PRId64 "-%" PRId64 "]", first, first + count - 1);
}

/* With no machine to look at, the files are a guess. It goes into the diff only if it is needed. */
static void suggest_lines(struct site *site, struct diagnosis *diagnosis,
                          const struct supply *supply)
{
    AUTO_FREE char *names = hostlist_compress(&supply->names);
    int64_t first = 0;

    diagnosis_advise(diagnosis,
                     "%s NVIDIA's GPUs have these files; `berth gpus --conf-lines` on the node "
                     "prints the exact lines.",
                     supply->is_certain ? "Give them a line."
                                        : OWN_GRES_CONF " If not, give them a line.");
    vec_each (spec, &first_group(supply)->node->gres) {
        if (!str_equal(spec->name, "gpu") || !spec->count || spec->count > INT32_MAX)
            continue;

        AUTO_FREE char *files = nvidia_files(first, spec->count);
        AUTO_FREE char *line = str_format("NodeName=%s Name=gpu%s%s File=%s", names,
                                          spec->type ? " Type=" : "", spec->type ?: "", files);
        if (supply->is_certain)
            fix_append(fix_for(site, diagnosis), GRES_CONF, line);
        else
            diagnosis_advise(diagnosis, "\n%s", line);
        first += spec->count;
    }
}

static void report_no_lines(struct site *site, const struct supply *supply, const char *nodes)
{
    const struct group *group = first_group(supply);
    bool has_file = !site->is_missing[GRES_CONF];
    AUTO_FREE char *expected = refit_expected(group->node);
    struct diagnosis *diagnosis = diagnose(
        &site->diagnoses, has_file ? CODE_GPU_COUNT_MISMATCH : CODE_MISSING_GRES_CONF,
        error_if(supply->is_certain), group_pair(group, "Gres"), "Gres= expects %s on %s, but %s",
        expected, nodes, has_file ? "gres.conf gives no GPU there" : "there is no gres.conf");

    diagnosis_explain(
        diagnosis, "slurmd finds GPUs only by File= or AutoDetect=. With neither, " NODE_INVALID);
    if (!supply->is_here || !refit_to_machine(site, diagnosis))
        suggest_lines(site, diagnosis, supply);
}

static void report_no_files(struct site *site, const struct supply *supply, const char *nodes)
{
    const struct group *group = first_group(supply);
    struct diagnosis *diagnosis =
        diagnose(&site->diagnoses, CODE_GPU_WITHOUT_FILE, error_if(supply->is_certain),
                 group->lines.items[0]->statement->items, "the GPUs of %s have no File=", nodes);

    diagnosis_explain(diagnosis, "slurmd does not count a GPU that has no file. " NODE_INVALID);
    if (settle_elsewhere(site, diagnosis, supply))
        return;
    suggest_lines(site, diagnosis, supply);
    vec_each (each, &supply->groups) {
        vec_each (line, &(*each)->lines) {
            diagnosis->edits.is_incomplete |= (*line)->gres->autodetect != AUTODETECT_UNSET;

            fix_remove_statement(fix_for(site, diagnosis), (*line)->statement);
        }
    }
}

static void report_surplus(struct site *site, const struct supply *supply, const char *nodes)
{
    const struct group *group = first_group(supply);
    AUTO_FREE char *expected = refit_expected(group->node);
    struct diagnosis *diagnosis =
        diagnose(&site->diagnoses, CODE_GPUS_UNUSED, SEVERITY_WARNING, group_pair(group, "Gres"),
                 "gres.conf gives %s on %s, but Gres= has %s", supply->text, nodes,
                 *expected ? expected : "no GPU");

    diagnosis_explain(diagnosis,
                      "Slurm offers only what Gres= has, so no job can ask for the rest.");
    if (!supply->is_certain)
        diagnosis_explain(
            diagnosis,
            "If one of the files is not there, slurmd waits 20 seconds for it, and exits.");
    if (!settle_elsewhere(site, diagnosis, supply))
        follow_gres_conf(site, diagnosis, supply);
}

/* Such a type has been reported as swapped fields, and all else would follow from that. */
static bool has_count_as_type(const struct supply *supply)
{
    vec_each (spec, &first_group(supply)->node->gres)
        if (resources_type_is_count(spec->type) && !gpus_of_type(&supply->gpus, spec->type))
            return true;
    return false;
}

/* Such nodes need no gres.conf at all, so offline it is only a doubt, and is said once. */
static bool is_bystander(const struct site *site, const struct group *group)
{
    return !gres_total(&group->node->gres, "gpu") && !site_shares_gres_conf(site, group);
}

static void judge(struct site *site, const struct supply *supply)
{
    const struct group *group = first_group(supply);
    bool is_short = !group_detects(group) && falls_short(group->node, &supply->gpus);

    if (is_bystander(site, group) ||
        (!is_short && gres_total(&supply->gpus, "gpu") <= gres_total(&group->node->gres, "gpu")))
        return;

    AUTO_FREE char *nodes = names_in_brief(&supply->names);
    if (group->has_duplicates || has_count_as_type(supply))
        return;
    if (!is_short)
        report_surplus(site, supply, nodes);
    else if (supply->gpus.count)
        report_shortfall(site, supply, nodes);
    else if (group->lines.count)
        report_no_files(site, supply, nodes);
    else
        report_no_lines(site, supply, nodes);
}

static void check_bystanders(struct site *site)
{
    const struct pair *files = NULL;
    AUTO(strv) names = {0};

    vec_each (group, &site->groups) {
        const struct pair *pair =
            group->lines.count ? statement_find(group->lines.items[0]->statement, "File") : NULL;

        if (pair && is_bystander(site, group)) {
            files = pair;
            strv_add_all(&names, group->names.items);
        }
    }
    if (!files)
        return;

    AUTO_FREE char *nodes = names_in_brief(&names);
    struct diagnosis *diagnosis =
        diagnose(&site->diagnoses, CODE_GPUS_UNUSED, SEVERITY_WARNING, files,
                 "a line with no NodeName= also holds for %s, whose Gres= has no GPU", nodes);
    diagnosis_explain(diagnosis,
                      "Where such a node reads this file and lacks the device, slurmd waits 20 "
                      "seconds for it, and exits. Where it has the device, no job can ask for it.");
    diagnosis_advise(diagnosis, NAME_THE_NODES);
}

/* A line that could not be read may be the one that is missed. */
static bool has_unread_lines(const struct site *site)
{
    vec_each (finding, &site->findings)
        if (finding->kind == FINDING_ERROR && str_equal(finding->file, site->paths[GRES_CONF]))
            return true;
    return false;
}

void check_supply(struct site *site)
{
    bool suits_none = !suits_a_node(site);

    if (has_unread_lines(site))
        return;
    check_bystanders(site);
    for (size_t next = 0; next < site->groups.count;) {
        const struct statement *statement = site->groups.items[next].statement;
        AUTO(supplies) supplies = {0};

        for (; next < site->groups.count && site->groups.items[next].statement == statement;
             next++) {
            const struct group *group = &site->groups.items[next];

            add_group(
                &supplies, group,
                site_shares_gres_conf(site, group) ||
                    (suits_none && group->lines.count && gres_total(&group->node->gres, "gpu")));
        }
        vec_each (supply, &supplies) {
            supply->is_whole = supplies.count == 1;
            judge(site, supply);
        }
    }
}
