#include "cli/sacctmgr/warnings.h"

#include <stdio.h>

#include "base/str.h"
#include "cli/clusters.h"
#include "cli/output/tres.h"
#include "cli/say.h"
#include "conf/values.h"

// clang-format off
static const struct need {
    const char *key;
    const char *word; /* that its value has to have; NULL if it only must not be 0 */
    const char *warning;
} needs[] = {
    [RELIES_ON_LIMITS] = {"AccountingStorageEnforce", "limits", "limits have no effect until slurm.conf has AccountingStorageEnforce=limits"},
    [RELIES_ON_QOS] = {"AccountingStorageEnforce", "qos", "anyone can use any QOS until slurm.conf has AccountingStorageEnforce=qos"},
    [RELIES_ON_PREEMPTION] = {"PreemptType", "preempt/qos", "no QOS preempts until slurm.conf has PreemptType=preempt/qos"},
    [RELIES_ON_SHARES] = {"PriorityWeightFairShare", NULL, "shares have no effect until slurm.conf has a PriorityWeightFairShare"},
    [RELIES_ON_QOS_PRIORITY] = {"PriorityWeightQOS", NULL, "the Priority of a QOS has no effect until slurm.conf has a PriorityWeightQOS"},
};
// clang-format on

static bool is_met(const struct need *need, const struct strv *listing)
{
    vec_each (line, listing) {
        const char *value = str_after(str_after(*line, need->key) ?: "", "=");

        if (value && need->word)
            return value_has(value, need->word) || value_has(value, "as_defined");
        if (value)
            return !str_equal(value, "0");
    }
    return true;
}

static void warn_of_configuration(struct client *client, const struct bitmap *reliances)
{
    AUTO(config_report) report = {0};
    AUTO(error) ignored = {0};

    if (!bitmap_count(reliances) ||
        client_call(client, MSG_SHOW_CONFIG, NULL, MSG_CONFIG, &report, &ignored) < 0)
        return;
    bitmap_each (reliance, reliances)
        if (!is_met(&needs[reliance], &report.listing))
            say("warning: %s", needs[reliance].warning);
}

/* It may be on a node that has yet to join, so this is no error. */
static void warn_of_resources(struct client *client, const struct strv *limited)
{
    AUTO(cluster_status) cluster = {0};
    AUTO(error) ignored = {0};

    if (!limited->count || clusters_load(client, NULL, &cluster, &ignored) < 0)
        return;

    AUTO(strv) known = tres_names(&cluster);
    vec_each (name, limited)
        if (!strv_contains_any_case(&known, *name))
            say("warning: no node has any %s; `sacctmgr show tres` lists what they have", *name);
}

void warnings_print(struct client *client, const struct edit *edit)
{
    fflush(stdout);
    vec_each (warning, &edit->warnings)
        say("warning: %s", *warning);
    warn_of_configuration(client, &edit->reliances);
    warn_of_resources(client, &edit->limited);
}
