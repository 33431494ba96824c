/* A limit that a job would pass, as Slurm's reason code and in words. */
#include <inttypes.h>

#include "base/str.h"
#include "core/accounts.h"

enum {
    OF_CPUS,
    OF_MEMORY,
    OF_NODES,
    OF_BILLING,
    OF_GRES,
    OF_COUNT,
};

// clang-format off
#define BOTH(code) {"Assoc" code, "QOS" code}
#define PLAIN(code) {code, code}
static const struct {
    const char *of_association;
    const char *of_qos;
} codes[LIMIT_KIND_COUNT][OF_COUNT] = {
    [LIMIT_GRP_TRES] = {BOTH("GrpCpuLimit"), BOTH("GrpMemLimit"), BOTH("GrpNodeLimit"),
                        BOTH("GrpBilling"), BOTH("GrpGRES")},
    [LIMIT_GRP_TRES_MINS] = {BOTH("GrpCPUMinutesLimit"), BOTH("GrpMemoryMinutes"),
                             BOTH("GrpNodeMinutes"), BOTH("GrpBillingMinutes"),
                             BOTH("GrpGRESMinutes")},
    [LIMIT_MAX_TRES] = {BOTH("MaxCpuPerJobLimit"), {"AssocMaxMemPerJob", "QOSMaxMemoryPerJob"},
                        BOTH("MaxNodePerJobLimit"), BOTH("MaxBillingPerJob"), BOTH("MaxGRESPerJob")},
    [LIMIT_MAX_TRES_MINS] = {BOTH("MaxCpuMinutesPerJobLimit"), BOTH("MaxMemoryMinutesPerJob"),
                             BOTH("MaxNodeMinutesPerJob"), BOTH("MaxBillingMinutesPerJob"),
                             BOTH("MaxGRESMinutesPerJob")},
    [LIMIT_MAX_TRES_PER_USER] = {BOTH("MaxCpuPerUserLimit"), BOTH("MaxMemoryPerUser"),
                                 BOTH("MaxNodePerUserLimit"), BOTH("MaxBillingPerUser"),
                                 BOTH("MaxGRESPerUser")},
    [LIMIT_MAX_TRES_PER_ACCOUNT] = {PLAIN("MaxCpuPerAccount"), PLAIN("MaxMemoryPerAccount"),
                                    PLAIN("MaxNodePerAccount"), PLAIN("MaxBillingPerAccount"),
                                    PLAIN("MaxGRESPerAccount")},
    [LIMIT_GRP_JOBS] = {BOTH("GrpJobsLimit")},
    [LIMIT_GRP_SUBMIT_JOBS] = {BOTH("GrpSubmitJobsLimit")},
    [LIMIT_MAX_JOBS] = {{"AssocMaxJobsLimit", "QOSMaxJobsPerUserLimit"}},
    [LIMIT_MAX_SUBMIT_JOBS] = {{"AssocMaxSubmitJobLimit", "QOSMaxSubmitJobPerUserLimit"}},
    [LIMIT_MAX_WALL] = {BOTH("MaxWallDurationPerJobLimit")},
};
// clang-format on

const char *overrun_code(const struct overrun *overrun)
{
    static const char *const names[] = {"cpu", "mem", "node", "billing"};
    const struct limit *limit = overrun->limit;
    int of = 0;

    while (limit->tres && of < OF_GRES && strcasecmp(limit->tres, names[of]) != 0)
        of++;
    return overrun->qos ? codes[limit->kind][of].of_qos : codes[limit->kind][of].of_association;
}

static char *describe_owner(const struct overrun *overrun)
{
    const struct association *association = overrun->association;

    if (overrun->qos)
        return str_format("the QOS %s", overrun->qos->name);
    if (association->user)
        return str_format("%s in the account %s", association->user, association->account);
    return str_format("the account %s", association->account);
}

char *overrun_describe(const struct overrun *overrun)
{
    const struct limit *limit = overrun->limit;
    AUTO_FREE char *owner = describe_owner(overrun);
    AUTO_FREE char *rule = str_format("%s has %s=%s%s%" PRId64, owner, limit_names[limit->kind],
                                      limit->tres ?: "", limit->tres ? "=" : "", limit->value);

    if (limit->kind == LIMIT_MAX_WALL && overrun->asked == TIME_LIMIT_MAX_MIN)
        return str_format("%s minutes, and the job has no time limit", rule);
    if (limit_scope(limit->kind) == SCOPE_JOB || !overrun->used)
        return str_format("%s%s, and the job asks for %" PRId64, rule,
                          limit->kind == LIMIT_MAX_WALL ? " minutes" : "", overrun->asked);
    return str_format("%s; %" PRId64 " %s %s, and the job would add %" PRId64, rule, overrun->used,
                      overrun->used == 1 ? "is" : "are",
                      limit_measure(limit->kind) == MEASURE_TRES_MINUTES ? "spent" : "in use",
                      overrun->asked);
}
