/* Keys for the whole cluster that decide how GPUs are handed out, counted and taken back. */
#include <inttypes.h>

#include "doctor/checks.h"

enum {
    CONS_TRES_RELEASE = 1905,
    CONS_TRES_DEFAULT_RELEASE = 2311, /* before it, the default is select/linear */
    KILL_TIMEOUT_DEFAULT_S = 60,
    KILL_TIMEOUT_ADVISED_S = 180,
};

/* Once a release has dropped select/cons_res, that is what is said of it. */
static bool can_select_better(const struct site *site, const struct pair *type)
{
    if (release_is_before(site->release, CONS_TRES_RELEASE))
        return false;
    if (!type)
        return release_is_before(site->release, CONS_TRES_DEFAULT_RELEASE);
    return strcasestr(type->value, "linear") ||
           (strcasestr(type->value, "cons_res") && site->release < CONS_TRES_DEFAULT_RELEASE);
}

static void check_select_type(struct site *site)
{
    const struct pair *pair = site_find(site, SLURM_CONF, "SelectType");
    bool shares = group_with(site, "shard") || group_with(site, "mps");

    if (!site->gpus || !can_select_better(site, pair))
        return;

    struct diagnosis *diagnosis =
        diagnose(&site->diagnoses, CODE_SELECT_TYPE, error_if(shares),
                 pair ?: group_pair(group_with(site, "gpu"), "Gres"), "%s %s",
                 pair ? pair->value : "select/linear, the default SelectType,",
                 shares ? "cannot share GPUs" : "knows GPUs only through --gres");
    diagnosis_explain(diagnosis, "%s",
                      shares ? "slurmctld refuses to start with shard or mps on a node."
                             : "Slurm refuses --gpus and its kin with \"Requested GRES option "
                               "unsupported by configured SelectType plugin\".");
    diagnosis_advise(diagnosis, "Use select/cons_tres. Slurm may lose the queued jobs in the "
                                "change, so let them end first.");
    /* Giving up whole nodes is the site's decision. */
    if (shares || (pair && strcasestr(pair->value, "cons_res")))
        fix_set_in(fix_for(site, diagnosis), SLURM_CONF, "SelectType", "select/cons_tres");
}

static void check_accounting(struct site *site)
{
    const struct pair *type = site_find(site, SLURM_CONF, "AccountingStorageType");
    const struct pair *tres = site_find(site, SLURM_CONF, "AccountingStorageTRES");
    bool has_database = type && strcasestr(type->value, "slurmdbd");
    bool names_gpus = tres && strcasestr(tres->value, "gres/gpu");
    struct diagnosis *diagnosis;

    if (names_gpus && !has_database) {
        diagnosis = diagnose(&site->diagnoses, CODE_GPU_ACCOUNTING, SEVERITY_ERROR, tres,
                             "GPUs are to be accounted for, but there is no slurmdbd");
        diagnosis_explain(diagnosis, "slurmctld refuses to start.");
        diagnosis_advise(diagnosis, "Set up slurmdbd, or remove the key.");
        vec_each (statement, &site->files.slurm)
            if (statement_find(statement, tres->key) == tres)
                fix_remove(fix_for(site, diagnosis), statement, tres);
    } else if (has_database && !names_gpus && site->gpus) {
        diagnosis = diagnose(&site->diagnoses, CODE_GPU_ACCOUNTING, SEVERITY_NOTE, tres ?: type,
                             "AccountingStorageTRES does not name gres/gpu");
        diagnosis_explain(diagnosis, "sacct then shows no GPUs, and no limit can be set on them.");
        diagnosis_advise(diagnosis, "Add it.");
        fix_add_word(fix_for(site, diagnosis), "AccountingStorageTRES", "gres/gpu");
    }
}

static int64_t kill_timeout_s(const struct site *site)
{
    int64_t seconds = KILL_TIMEOUT_DEFAULT_S;

    str_to_int(site_value(site, SLURM_CONF, "UnkillableStepTimeout"), 1, INT32_MAX, &seconds);
    return seconds;
}

void policy_lengthen_kill_timeout(struct site *site, struct diagnosis *diagnosis)
{
    AUTO_FREE char *longer =
        str_format("%" PRId64, MAX(KILL_TIMEOUT_ADVISED_S, 2 * kill_timeout_s(site)));

    diagnosis_explain(diagnosis,
                      "A job with much GPU memory can take minutes to exit after SIGKILL. After "
                      "%" PRId64 " seconds Slurm drains its nodes with \"Kill task failed\".",
                      kill_timeout_s(site));
    diagnosis_advise(diagnosis, "Let Slurm wait longer.");
    fix_set_in(fix_for(site, diagnosis), SLURM_CONF, "UnkillableStepTimeout", longer);
}

static void check_kill_timeout(struct site *site)
{
    if (site->gpus && kill_timeout_s(site) < KILL_TIMEOUT_DEFAULT_S)
        policy_lengthen_kill_timeout(
            site, diagnose(&site->diagnoses, CODE_SHORT_KILL_TIMEOUT, SEVERITY_WARNING,
                           site_find(site, SLURM_CONF, "UnkillableStepTimeout"),
                           "UnkillableStepTimeout is even shorter than the default"));
}

static void check_shards(struct site *site)
{
    const struct group *group = group_with(site, "shard");

    if (!group)
        return;

    struct diagnosis *diagnosis =
        diagnose(&site->diagnoses, CODE_SHARDS_UNLIMITED, SEVERITY_NOTE, group_pair(group, "Gres"),
                 "shards are only counted, not limited");
    diagnosis_explain(diagnosis,
                      "A job with one shard can take all of the GPU's memory. Slurm also counts "
                      "gpu and shard apart, so a GPU that one shard blocks can look free.");
    diagnosis_advise(diagnosis, "For hard limits use MIG, on GPUs that have it.");
}

void check_policy(struct site *site)
{
    check_select_type(site);
    check_accounting(site);
    check_kill_timeout(site);
    check_shards(site);
}
