/* The three keys that together keep a job from the GPUs that it was not given. */
#include "doctor/checks.h"

static bool constrains_devices(const struct site *site)
{
    return site_find(site, CGROUP_CONF, "ConstrainDevices") &&
           !site->config.settings.cgroup.no_fence;
}

bool fence_is_on(const struct site *site)
{
    return constrains_devices(site) && site_uses_plugin(site, "TaskPlugin", "task/cgroup");
}

/* It is the default. Cray's own does the same job. */
static bool tracks_by_cgroup(const struct site *site)
{
    const char *type = site_value(site, SLURM_CONF, "ProctrackType");

    return !*type || strcasestr(type, "cgroup") || strcasestr(type, "cray");
}

static void add_task_plugin(struct fix fix)
{
    if (site_uses_plugin(fix.site, "TaskPlugin", "task/none"))
        fix_set_in(fix, SLURM_CONF, "TaskPlugin", "task/cgroup");
    else
        fix_add_word(fix, "TaskPlugin", "task/cgroup");
}

/* The first of the keys that is wrong and that is written; or else the first GPUs. */
static const struct pair *blame(const struct site *site, bool has_plugin)
{
    const struct pair *pair = has_plugin ? NULL : site_find(site, SLURM_CONF, "TaskPlugin");

    if (!constrains_devices(site))
        pair = pair ?: site_find(site, CGROUP_CONF, "ConstrainDevices");
    if (!tracks_by_cgroup(site))
        pair = pair ?: site_find(site, SLURM_CONF, "ProctrackType");
    return pair ?: site_find(site, SLURM_CONF, "TaskPlugin") ?: group_pair(group_with(site, "gpu"), "Gres");
}

static void explain(const struct site *site, struct diagnosis *diagnosis)
{
    if (!fence_is_on(site))
        diagnosis_explain(
            diagnosis, "Slurm then only sets CUDA_VISIBLE_DEVICES, which a job can change. A job "
                       "that asks for no GPU does not even get that, and sees them all.");
    if (!tracks_by_cgroup(site))
        diagnosis_explain(diagnosis,
                          "Without proctrack/cgroup, a process that detaches itself outlives its "
                          "job, and keeps a GPU that the next job is given.");
    if (site->is_missing[CGROUP_CONF] && !site->here && !site->is_configless)
        diagnosis_explain(
            diagnosis,
            "(If the nodes have a cgroup.conf that is not here, run `berth doctor` on one.)");
}

void check_fence(struct site *site)
{
    bool has_plugin = site_uses_plugin(site, "TaskPlugin", "task/cgroup");
    AUTO(strv) lacks = {0};

    if (!has_plugin)
        strv_add(&lacks, "TaskPlugin lacks task/cgroup");
    if (!constrains_devices(site))
        strv_add(&lacks, site->is_missing[CGROUP_CONF] ? "there is no cgroup.conf"
                                                       : "ConstrainDevices is not yes");
    if (!tracks_by_cgroup(site))
        strv_add(&lacks, "ProctrackType is not proctrack/cgroup");
    if (!lacks.count || !site->gpus)
        return;

    AUTO_FREE char *list = strv_join(&lacks, "; ");
    struct diagnosis *diagnosis = diagnose(
        &site->diagnoses, CODE_NO_DEVICE_FENCE, SEVERITY_WARNING, blame(site, has_plugin), "%s: %s",
        fence_is_on(site) ? "a job can keep its GPUs after it ends" : "any job can use any GPU",
        list);
    struct fix fix = fix_for(site, diagnosis);
    explain(site, diagnosis);
    diagnosis_advise(
        diagnosis,
        "Let running jobs end, make this change on every node, and restart the daemons.");
    if (!has_plugin)
        add_task_plugin(fix);
    if (!constrains_devices(site))
        fix_set_in(fix, CGROUP_CONF, "ConstrainDevices", "yes");
    if (!tracks_by_cgroup(site))
        fix_set_in(fix, SLURM_CONF, "ProctrackType", "proctrack/cgroup");
}
