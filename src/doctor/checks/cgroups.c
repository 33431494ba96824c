/* Whether this machine's cgroups are of a kind that the site's Slurm can use. */
#include <linux/magic.h>
#include <sys/vfs.h>

#include "doctor/checks.h"

enum {
    CGROUP_V2_RELEASE = 2205,
    NEEDS_FILE_RELEASE = 2205, /* the last that is known to need a cgroup.conf */
};

const struct pair *cgroups_user(const struct site *site)
{
    if (site_uses_plugin(site, "TaskPlugin", "task/cgroup"))
        return site_find(site, SLURM_CONF, "TaskPlugin");
    if (site_uses_plugin(site, "ProctrackType", "proctrack/cgroup"))
        return site_find(site, SLURM_CONF, "ProctrackType");
    return NULL;
}

static bool is_mounted(const char *top, const char *name, long magic)
{
    AUTO_FREE char *path = str_format("%s/%s", top, name);
    struct statfs status;

    return statfs(path, &status) == 0 && status.f_type == magic;
}

static struct diagnosis *report(struct site *site, const struct pair *pair, const char *what)
{
    struct diagnosis *diagnosis =
        diagnose(&site->diagnoses, CODE_CGROUP_UNUSABLE, SEVERITY_ERROR, pair, "%s", what);

    diagnosis_explain(diagnosis, "slurmd does not start, or cannot launch a job.");
    return diagnosis;
}

static void report_wrong_plugin(struct site *site, const struct pair *plugin, const char *what)
{
    struct diagnosis *diagnosis = report(site, plugin, what);

    diagnosis_advise(diagnosis, "Let Slurm choose.");
    fix_value(fix_for(site, diagnosis), plugin, "autodetect");
}

static void report_no_file(struct site *site)
{
    struct diagnosis *diagnosis =
        report(site, cgroups_user(site), "Slurm uses cgroups, but there is no cgroup.conf");

    diagnosis_explain(diagnosis, "This release does not find cgroup v1 without that file: jobs "
                                 "fail with \"Plugin initialization failed\".");
    diagnosis_advise(diagnosis, "Make one.");
    fix_set_in(fix_for(site, diagnosis), CGROUP_CONF, "ConstrainDevices", "yes");
}

static void check_v1(struct site *site, const char *top)
{
    const struct pair *plugin = site_find(site, CGROUP_CONF, "CgroupPlugin");

    if (plugin && word_is(plugin->value, "cgroup/v2"))
        report_wrong_plugin(site, plugin,
                            "cgroup/v2 is chosen, but this machine does not have v2 alone");
    else if (site->is_missing[CGROUP_CONF] && cgroups_user(site) &&
             release_is_before(site->release, NEEDS_FILE_RELEASE + 1))
        report_no_file(site);
    else if (fence_is_on(site) && !is_mounted(top, "devices", CGROUP_SUPER_MAGIC) &&
             !word_is(site_value(site, CGROUP_CONF, "CgroupAutomount"), "yes"))
        diagnosis_advise(report(site, site_find(site, CGROUP_CONF, "ConstrainDevices"),
                                "neither cgroup v2 nor v1's devices controller is mounted"),
                         "Mount one at %s. A container needs the host's.", top);
}

static void check_v2(struct site *site)
{
    const struct pair *plugin = site_find(site, CGROUP_CONF, "CgroupPlugin");

    if (release_is_before(site->release, CGROUP_V2_RELEASE) ||
        install_lacks_plugin(&site->install, "cgroup_v2"))
        diagnosis_advise(
            report(site, cgroups_user(site),
                   "this machine has only cgroup v2, and its Slurm has no plugin for that"),
            "Use Slurm 22.05 or later, built with the dbus and kernel headers at hand; or boot "
            "with:\n"
            "systemd.unified_cgroup_hierarchy=0");
    else if (plugin && word_is(plugin->value, "cgroup/v1"))
        report_wrong_plugin(site, plugin, "cgroup/v1 is chosen, but this machine has only v2");
}

void check_cgroups(struct site *site)
{
    const char *given = site_value(site, CGROUP_CONF, "CgroupMountpoint");
    const char *top = *given ? given : "/sys/fs/cgroup";

    if (!is_mounted(top, "", CGROUP2_SUPER_MAGIC))
        check_v1(site, top);
    else if (cgroups_user(site))
        check_v2(site);
}
