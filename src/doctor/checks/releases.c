/* Keys and values that the site's release of Slurm has dropped, does not have yet, or never had. */
#include "doctor/checks.h"

struct dropped {
    const char *key;
    const char *value;               /* NULL: any */
    int release;                     /* the first that is known to lack it */
    bool is_harmless;                /* that release starts all the same */
    const char *new_key, *new_value; /* NULL: nothing takes its place */
};

// clang-format off
/* The first row that fits counts. */
static const struct dropped dropped[] = {
    {"AccountingStorageLoc", NULL, 2205},
    {"AccountingStorageType", "accounting_storage/filetxt", 2205},
    {"AccountingStoreJobComment", "NO", 2205},
    {"AccountingStoreJobComment", NULL, 2205, false, "AccountingStoreFlags", "job_comment"},
    {"AllowedDevicesFile", NULL, 2205, true},
    {"AllowedKmemSpace", NULL, 2311, true},
    {"CacheGroups", NULL, 2205},
    {"CgroupAutomount", NULL, 2311, true},
    {"CgroupReleaseAgentDir", NULL, 2205},
    {"CheckpointType", NULL, 2205},
    {"ConstrainKmemSpace", NULL, 2311, true},
    {"DefaultStorageHost", NULL, 2205},
    {"DefaultStorageLoc", NULL, 2205},
    {"DefaultStoragePass", NULL, 2205},
    {"DefaultStoragePort", NULL, 2205},
    {"DefaultStorageType", NULL, 2205},
    {"DefaultStorageUser", NULL, 2205},
    {"FastSchedule", "1", 2205, true},
    {"FastSchedule", "2", 2205, false, "SlurmdParameters", "config_overrides"},
    {"FastSchedule", NULL, 2205},
    {"JobCheckpointDir", NULL, 2205},
    {"Layouts", NULL, 2205},
    {"MaxKmemPercent", NULL, 2311, true},
    {"MemLimitEnforce", "yes", 2205, false, "JobAcctGatherParams", "OverMemoryKill"},
    {"MemLimitEnforce", NULL, 2205},
    {"MinKmemSpace", NULL, 2311, true},
    {"MsgAggregationParams", NULL, 2205},
    {"SallocDefaultCommand", NULL, 2205, false, "LaunchParameters", "use_interactive_step"},
    {"SchedulerAuth", NULL, 2205, true},
    {"SchedulerPort", NULL, 2205},
    {"SchedulerRootFilter", NULL, 2205},
    {"SelectType", "select/cons_res", 2311, false, "SelectType", "select/cons_tres"},
    {"TaskAffinity", NULL, 2205},
    {0},
};

static const char *const added_since[] = {
    "CertgenParameters", "CertgenType", "CertmgrParameters", "CertmgrType", "CgroupSlice",
    "CliFilterParameters", "DataParserParameters", "EnableControllers", "EnableExtraControllers",
    "EpilogTimeout", "ExclusiveTopo", "HashPlugin", "HttpParserType", "MaxBatchRequeue",
    "MaxCPUsPerSocket", "MetricsType", "NamespaceType", "PowerDownOnIdle", "PreemptParameters",
    "PrologTimeout", "RestrictedCoresPerGPU", "SignalChildrenProcesses", "SuspendExcStates",
    "SystemdTimeout", "TLSParameters", "TLSType", "Topology", "UrlParserType", NULL,
};

static const char *const berths_own[] = {"DefaultGres", "FenceLogins", "GpuIdleTimeout", "MaxGres", "PurgeJobAfter", NULL};
// clang-format on

static const struct dropped *find_dropped(const struct pair *pair)
{
    for (const struct dropped *row = dropped; row->key; row++)
        if (word_is(row->key, pair->key) && (!row->value || word_is(row->value, pair->value)))
            return row;
    return NULL;
}

static void replace(struct site *site, struct diagnosis *diagnosis,
                    const struct statement *statement, const struct dropped *row)
{
    struct fix fix = fix_for(site, diagnosis);
    const struct pair *pair = diagnosis->pair;
    const struct pair *other = row->new_key ? site_find(site, SLURM_CONF, row->new_key) : NULL;

    if (row->new_key)
        diagnosis_advise(diagnosis, "%s=%s takes its place.", row->new_key, row->new_value);
    else
        diagnosis_advise(diagnosis, "Remove it.");
    if (word_is(row->new_key, row->key))
        fix_value(fix, pair, row->new_value);
    else if (row->new_key && !other)
        fix_pair(fix, pair, row->new_key, row->new_value);
    else
        fix_remove(fix, statement, pair);
    if (other && !word_is(row->new_key, row->key) && !value_has(other->value, row->new_value))
        fix_add_word(fix, row->new_key, row->new_value);
}

static void check_dropped(struct site *site, const struct statement *statement,
                          const struct pair *pair)
{
    const struct dropped *row = find_dropped(pair);

    if (!row || release_is_before(site->release, row->release))
        return;

    bool names_value = row->value && strchr(row->value, '/');
    struct diagnosis *diagnosis =
        diagnose(&site->diagnoses, CODE_OBSOLETE_KEY, error_if(site->release && !row->is_harmless),
                 pair, "Slurm has dropped %s", names_value ? row->value : row->key);
    diagnosis_explain(diagnosis, "Slurm " RELEASE_FORMAT " and later %s.",
                      RELEASE_PARTS(row->release),
                      row->is_harmless ? "ignore it" : "refuse to start with it");
    /* Many sites run a release that still needs it, and must not lose it to --fix. */
    if (site->release || row->release == RELEASE_TRIED)
        replace(site, diagnosis, statement, row);
    else
        diagnosis_advise(diagnosis,
                         "If yours is one of them, give --slurm-version for the correction.");
}

static void check_added(struct site *site, const struct statement *statement,
                        const struct pair *pair)
{
    bool by_value = word_is(pair->key, "CgroupPlugin") && word_is(pair->value, "disabled");

    if (!release_is_before(site->release, RELEASE_TRIED + 1) ||
        (!by_value && words_find(added_since, pair->key) < 0))
        return;

    struct diagnosis *diagnosis =
        diagnose(&site->diagnoses, CODE_KEY_TOO_NEW, SEVERITY_ERROR, pair,
                 "%s%s came after Slurm " RELEASE_FORMAT, pair->key, by_value ? "=disabled" : "",
                 RELEASE_PARTS(site->release));
    diagnosis_explain(diagnosis, "That release does not know it, and refuses to start.");
    diagnosis_advise(diagnosis, "Remove it, or upgrade.");
    fix_remove(fix_for(site, diagnosis), statement, pair);
}

static void check_own(struct site *site, const struct statement *statement, const struct pair *pair)
{
    if (words_find(berths_own, pair->key) < 0)
        return;

    struct diagnosis *diagnosis = diagnose(&site->diagnoses, CODE_UNKNOWN_KEY, SEVERITY_ERROR, pair,
                                           "only Berth has %s", pair->key);
    diagnosis_explain(diagnosis, "Slurm does not know it, and refuses to start.");
    diagnosis_advise(diagnosis, "Leave it out for as long as Slurm reads these files.");
    fix_remove(fix_for(site, diagnosis), statement, pair);
}

void check_releases(struct site *site)
{
    for (enum site_file file = 0; file < SITE_FILE_COUNT; file++) {
        vec_each (statement, site_statements(site, file)) {
            vec_each (pair, statement) {
                check_dropped(site, statement, pair);
                check_added(site, statement, pair);
                check_own(site, statement, pair);
            }
        }
    }
}
