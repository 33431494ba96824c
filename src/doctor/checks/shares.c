/*
 * The shards and MPS shares in Gres= against gres.conf. They need no line there, as slurmd then
 * spreads them over the GPUs; but lines that are there must give them all.
 */
#include "doctor/checks.h"
#include "model/inventory.h"

struct stock {
    int64_t given;
    int with_files, without_files;
    const struct gpu_line *last;
    const struct gpu_line *stray; /* one with a file that is no GPU's */
};

static bool is_gpu_file(const struct group *group, const char *path)
{
    vec_each (line, &group->lines)
        if (strv_contains(&(*line)->gres->files, path))
            return true;
    return !group->lines.count || group_detects(group);
}

/* Count= is dealt evenly among the line's files, and any remainder is lost. */
static void add_line(struct stock *stock, const struct group *group, const struct gpu_line *line)
{
    const struct gres_line *gres = line->gres;
    int64_t devices = gres->multiple_files ? 1 : MAX((int64_t)gres->files.count, 1);

    stock->given += MIN((gres->count ?: devices) / devices * devices, INT64_MAX - stock->given);
    ++*(gres->files.count ? &stock->with_files : &stock->without_files);
    stock->last = line;
    vec_each (path, &gres->files)
        if (!is_gpu_file(group, *path))
            stock->stray = line;
}

static struct diagnosis *report(struct site *site, const struct group *group, bool is_fault,
                                const struct pair *pair, const char *what)
{
    AUTO_FREE char *nodes = names_in_brief(&group->names);

    return diagnose(&site->diagnoses, CODE_SHARE_MISMATCH, error_if(is_fault), pair, "on %s, %s",
                    nodes, what);
}

/* Whether a change to its NodeName= line is a change for its nodes alone. */
static bool has_whole_statement(const struct site *site, const struct group *group)
{
    const struct group *first = site->groups.items, *last = first + site->groups.count - 1;

    return (group == first || group[-1].statement != group->statement) &&
           (group == last || group[1].statement != group->statement);
}

static void report_count(struct site *site, const struct group *group, const struct gres_spec *spec,
                         int64_t count)
{
    bool is_certain = site_shares_gres_conf(site, group), is_short = count < spec->count;
    const struct pair *pair = group_pair(group, "Gres");
    AUTO_FREE char *expected = gres_spec_format(spec);
    AUTO_FREE char *given = gres_spec_format(&(struct gres_spec){spec->name, spec->type, count});
    AUTO_FREE char *what = str_format("Gres= expects %s, but gres.conf gives %s", expected, given);
    struct diagnosis *diagnosis = report(site, group, is_certain && is_short, pair, what);

    diagnosis_explain(diagnosis, "%s A line's Count= is for all of its files together.",
                      is_short ? "slurmd stops, or the node is drained."
                               : "Slurm ignores the rest.");
    diagnosis_advise(diagnosis,
                     "Make the two agree. Or remove the %s lines from gres.conf, and Slurm spreads "
                     "what Gres= has evenly over the GPUs.",
                     spec->name);
    if (is_certain && count && has_whole_statement(site, group))
        fix_item(fix_for(site, diagnosis), pair, expected, given);
}

static void check_lines(struct site *site, const struct group *group, const struct gres_spec *spec)
{
    bool is_certain = site_shares_gres_conf(site, group);
    struct stock stock = {0};
    struct diagnosis *diagnosis;

    vec_each (line, &group->shares)
        if (str_equal(line->gres->name, spec->name) &&
            (line->gres->type == spec->type || word_is(line->gres->type, spec->type)))
            add_line(&stock, group, line);
    if (stock.stray) {
        diagnosis = report(site, group, is_certain, stock.stray->statement->items,
                           "this line shares a file that no GPU has");
        diagnosis_explain(diagnosis, "slurmd discards the line. " NODE_INVALID);
        diagnosis_advise(diagnosis, "Name only files that a Name=gpu line has.");
    } else if (stock.without_files && stock.without_files + stock.with_files > 1) {
        diagnosis = report(site, group, is_certain, stock.last->statement->items,
                           "a line with no File= is not the only one for its resource");
        diagnosis_explain(diagnosis, "slurmd stops.");
        diagnosis_advise(diagnosis, "Keep one line with the total, or give each line a File=.");
    } else if (stock.last && stock.given != spec->count) {
        report_count(site, group, spec, stock.given);
    }
}

static void report_no_gpu(struct site *site, const struct group *group,
                          const struct gres_spec *spec)
{
    AUTO_FREE char *what = str_format("Gres= has %s but no gpu", spec->name);
    struct diagnosis *diagnosis = report(site, group, true, group_pair(group, "Gres"), what);

    diagnosis_explain(diagnosis, "slurmd stops, as there is nothing to share.");
    diagnosis_advise(diagnosis, "Name the GPUs in Gres= as well.");
}

void check_shares(struct site *site)
{
    vec_each (group, &site->groups) {
        vec_each (spec, &group->node->gres) {
            if (!gres_is_shared(spec->name) || !spec->count)
                continue;
            if (gres_total(&group->node->gres, "gpu"))
                check_lines(site, group, spec);
            else
                report_no_gpu(site, group, spec);
        }
    }
}
