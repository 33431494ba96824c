/* Every resource must be in GresTypes=, in the same letter case. Berth needs neither. */
#include "conf/resources.h"
#include "doctor/checks.h"

struct declared {
    struct site *site;
    struct strv names; /* those in GresTypes=, and those that have been reported */
};

static void declared_done(struct declared *declared)
{
    strv_done(&declared->names);
}

void gres_types_fix(struct fix fix)
{
    const struct strv *needed = &fix.site->config.settings.gres_types;
    AUTO_FREE char *list = strv_join(needed, ",");
    AUTO(strv) written = {0};

    strv_split(&written, site_value(fix.site, SLURM_CONF, "GresTypes"), ", ");
    vec_each (name, needed)
        if (!strv_contains(&written, *name))
            fix_set_in(fix, SLURM_CONF, "GresTypes", list);
}

static void check_use(struct declared *declared, const struct pair *pair, const char *item)
{
    struct site *site = declared->site;
    AUTO_FREE char *written = str_copy_n(item, strcspn(item, ":"));
    AUTO_FREE char *name = resources_name(written);
    bool is_offered = word_is(pair->key, "Gres");

    if (!*written || strv_contains(&declared->names, written))
        return;

    bool is_missed = !is_offered && !str_equal(name, written) && group_with(site, name);
    struct diagnosis *diagnosis =
        diagnose(&site->diagnoses, CODE_GRES_TYPE_UNDECLARED, error_if(is_offered || is_missed),
                 pair, "GresTypes= does not name %s", written);
    struct fix fix = fix_for(site, diagnosis);
    if (is_offered)
        diagnosis_explain(diagnosis,
                          "Slurm drops it from the nodes, and refuses every job that asks for "
                          "it with \"Invalid generic resource (gres) specification\".");
    else
        diagnosis_explain(diagnosis, "slurmd ignores the line.%s",
                          is_missed ? " " NODE_INVALID : "");
    if (str_equal(name, written)) {
        strv_add(&declared->names, name);
        diagnosis_advise(diagnosis, "Name it there, and restart slurmctld and every slurmd.");
    } else {
        AUTO_FREE char *lower = str_format("%s%s", name, item + strlen(written));

        diagnosis_advise(diagnosis, "Slurm knows it only as %s, in lower case.", name);
        fix_item(fix, pair, item, lower);
    }
    gres_types_fix(fix);
}

static void check_uses(struct declared *declared, const struct statements *statements,
                       const char *key)
{
    vec_each (statement, statements) {
        const struct pair *pair = statement_find(statement, key);
        AUTO(strv) items = {0};

        if (!pair)
            continue;
        strv_split(&items, pair->value, ", ");
        vec_each (item, &items)
            check_use(declared, pair, *item);
    }
}

void check_gres_types(struct site *site)
{
    AUTO(declared) declared = {site};

    strv_split(&declared.names, site_value(site, SLURM_CONF, "GresTypes"), ", ");
    check_uses(&declared, &site->files.slurm, "Gres");
    check_uses(&declared, &site->files.gres, "Name");
}
