/*
 * Slurm loads a plugin from the file of its name, so a slip in it stops a daemon. A name that is
 * near to none of Slurm's may be of a plugin of the site's own.
 */
#include "doctor/checks.h"

// clang-format off
static const struct kind {
    const char *key;
    const char *const *plugins;
} kinds[] = {
    {"ProctrackType", WORDS("proctrack/cgroup", "proctrack/linuxproc", "proctrack/pgid", "proctrack/cray")},
    {"SelectType", WORDS("select/cons_tres", "select/cons_res", "select/linear")},
    {"TaskPlugin", WORDS("task/cgroup", "task/affinity", "task/none", "task/cray")},
};
// clang-format on

enum {
    SLIP_MAX_EDITS = 2
};

static void check_name(struct site *site, const struct kind *kind, const struct pair *pair,
                       const char *name)
{
    struct spelling spelling = {name};

    for (const char *const *plugin = kind->plugins; *plugin; plugin++)
        spelling_offer(&spelling, *plugin);
    if (spelling.edits > SLIP_MAX_EDITS || str_equal(name, spelling.nearest))
        return;

    struct diagnosis *diagnosis = diagnose(&site->diagnoses, CODE_INVALID_LINE, SEVERITY_ERROR,
                                           pair, "Slurm has no plugin %s", name);
    diagnosis_explain(diagnosis, "A daemon that needs it does not start. Letter case counts here.");
    diagnosis_advise(diagnosis, "Write %s.", spelling.nearest);
    fix_item(fix_for(site, diagnosis), pair, name, spelling.nearest);
}

static bool is_reported(const struct site *site, const struct pair *pair)
{
    vec_each (finding, &site->findings)
        if (finding->kind == FINDING_ERROR && finding->line == pair->at.line &&
            str_equal(finding->file, pair->at.file))
            return true;
    return false;
}

void check_plugins(struct site *site)
{
    for (const struct kind *kind = kinds; kind < kinds + COUNT_OF(kinds); kind++) {
        const struct pair *pair = site_find(site, SLURM_CONF, kind->key);
        AUTO(strv) names = {0};

        if (pair && !is_reported(site, pair))
            strv_split(&names, pair->value, ", ");
        vec_each (name, &names)
            check_name(site, kind, pair, *name);
    }
}
