/* The node's line against this machine's memory and CPUs. */
#include <inttypes.h>

#include "doctor/checks.h"
#include "gpu/conf_lines.h"

static void set_number(struct fix fix, const struct statement *statement, const char *key,
                       int64_t number)
{
    AUTO_FREE char *text = str_format("%" PRId64, number);

    fix_set(fix, statement, key, text);
}

/* How much of RealMemory the controller insists on. */
static int64_t needed_percent(const struct site *site)
{
    static const char option[] = "node_reg_mem_percent=";
    const char *given = strcasestr(site_value(site, SLURM_CONF, "SlurmctldParameters"), option);

    return given ? MIN(MAX(strtoll(given + strlen(option), NULL, 10), 0), 100) : 100;
}

static void check_memory(struct site *site, const struct group *group,
                         const struct machine *machine)
{
    if ((double)site->here->mem_mib * (double)needed_percent(site) <=
        (double)machine->mem_mib * 100)
        return;

    struct diagnosis *diagnosis =
        diagnose(&site->diagnoses, CODE_REAL_MEMORY_TOO_HIGH, SEVERITY_ERROR,
                 group_pair(group, "RealMemory"),
                 "RealMemory=%" PRId64 " is more than the %" PRId64 " MiB that the kernel reports",
                 site->here->mem_mib, machine->mem_mib);
    diagnosis_explain(diagnosis, NODE_INVALID " Its reason is \"Low RealMemory\".");
    diagnosis_advise(
        diagnosis, "The figure moves with each kernel and firmware, so this leaves 1%% to spare.");
    set_number(fix_for(site, diagnosis), group->statement, "RealMemory",
               conf_lines_safe_mem_mib(machine->mem_mib));
}

static const char *spelling_of(const struct statement *statement, const char *key,
                               const char *other)
{
    return statement_find(statement, other) ? other : key;
}

static void check_cpus(struct site *site, const struct group *group, const struct machine *machine)
{
    const struct statement *statement = group->statement;

    if (site->here->cpus <= machine->cpus)
        return;

    struct diagnosis *diagnosis =
        diagnose(&site->diagnoses, CODE_CPU_COUNT_TOO_HIGH, SEVERITY_ERROR,
                 group_pair(group, "CPUs"), "%s is given %" PRId64 " CPUs, but has %" PRId64,
                 site->here->name, site->here->cpus, machine->cpus);
    struct fix fix = fix_for(site, diagnosis);
    diagnosis_explain(diagnosis, NODE_INVALID " Its reason is \"Low socket*core*thread count\".");
    diagnosis_advise(diagnosis, "If hyper-threading is off by mistake, turn it on. Otherwise "
                                "describe the machine as it is.");
    set_number(fix, statement, spelling_of(statement, "CPUs", "Procs"), machine->cpus);
    if (statement_find(statement, "Boards"))
        set_number(fix, statement, "Boards", 1);
    set_number(fix, statement, spelling_of(statement, "Sockets", "SocketsPerBoard"),
               machine->sockets);
    set_number(fix, statement, "CoresPerSocket", machine->cores / machine->sockets);
    set_number(fix, statement, "ThreadsPerCore", machine->cpus / machine->cores);
}

void check_shape(struct site *site)
{
    const struct machine *machine = &site->referral->machine;

    if (!machine->cpus || site->config.settings.config_overrides)
        return;
    check_memory(site, group_of(site, site->here), machine);
    check_cpus(site, group_of(site, site->here), machine);
}
