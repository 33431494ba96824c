/* What the controller holds of each node, from `scontrol show node` with or without --oneliner. */
#include "conf/resources.h"
#include "doctor/checks.h"
#include "doctor/refit.h"

/* Nodes of one line of which the controller says the same. */
struct saying {
    const struct group *group;
    char *text;
    struct strv names;
};

struct sayings {
    VEC_OF(struct saying);
};

static void sayings_done(struct sayings *sayings)
{
    vec_each (saying, sayings) {
        free(saying->text);
        strv_done(&saying->names);
    }
    vec_free(sayings);
}

/* scontrol lists a line's nodes together, so only the last saying can be the same. */
static void add_saying(struct sayings *sayings, const struct group *group, const char *name,
                       const char *text)
{
    struct saying *last = sayings->count ? &sayings->items[sayings->count - 1] : NULL;

    if (!last || last->group->statement != group->statement || !str_equal(last->text, text)) {
        last = vec_push(sayings);
        *last = (struct saying){group, str_copy(text)};
    }
    strv_add(&last->names, name);
}

/* The value of a key, up to one of `ends`; or NULL. */
static char *field_of(const char *record, const char *key, const char *ends)
{
    for (const char *at = record; (at = strstr(at, key)); at++)
        if (at == record || strchr(" \t\n", at[-1]))
            return str_copy_n(at + strlen(key), strcspn(at + strlen(key), ends));
    return NULL;
}

/* From "gpu:a100:4(S:0,1),shard:8". */
static struct gres_specs parse_gres(const char *text)
{
    struct gres_specs specs = {0};
    AUTO(buf) plain = {0};

    while (*text) {
        buf_add(&plain, text, strcspn(text, "("));
        text += strcspn(text, "(");
        text += strcspn(text, ")");
        text += *text != '\0';
    }
    value_read(&value_gres_specs, &specs, buf_text(&plain), NULL);
    return specs;
}

/* Where Gres= has no type, the controller may show those that were detected. */
static bool differ(const struct gres_specs *files, const struct gres_specs *saved)
{
    vec_each (spec, files)
        if (str_equal(spec->name, "gpu") &&
            gpus_of_type(saved, spec->type) != gpus_of_type(files, spec->type))
            return true;
    vec_each (spec, saved)
        if (str_equal(spec->name, "gpu") && spec->type && !spec->count &&
            !gpus_of_type(files, spec->type))
            return true;
    return gres_total(files, "gpu") != gres_total(saved, "gpu");
}

static void report_stale(struct site *site, const struct saying *saying)
{
    AUTO_FREE char *nodes = names_in_brief(&saying->names);
    AUTO_FREE char *expected = refit_expected(saying->group->node);
    struct diagnosis *diagnosis = diagnose(&site->diagnoses, CODE_STALE_GRES, SEVERITY_ERROR,
                                           group_pair(saying->group, "Gres"),
                                           "the controller has %s for %s, but the files have %s",
                                           saying->text, nodes, *expected ? expected : "no GPU");

    diagnosis_explain(
        diagnosis, "It schedules by what it has saved, and refuses jobs that ask for what the "
                   "files have. Before Slurm 23.11, `scontrol reconfigure` does not change that.");
    diagnosis_advise(
        diagnosis,
        "Drain the nodes and let their jobs end. Restart slurmctld, and then their slurmd. If "
        "the old value stays, take the nodes out of slurm.conf, restart slurmctld, put them back, "
        "and restart both again. Then resume them.");
}

static void report_reason(struct site *site, const struct saying *saying)
{
    AUTO_FREE char *nodes = names_in_brief(&saying->names);
    bool is_kill = strstr(saying->text, "Kill task");
    struct diagnosis *diagnosis = diagnose(
        &site->diagnoses, is_kill ? CODE_SHORT_KILL_TIMEOUT : CODE_NODE_DRAINED, SEVERITY_WARNING,
        saying->group->statement->items, "Slurm has drained %s: %s", nodes, saying->text);

    if (is_kill) {
        policy_lengthen_kill_timeout(site, diagnosis);
    } else {
        diagnosis_explain(
            diagnosis, "slurmd reported less than slurm.conf expects. Slurm does not record why, "
                       "and does not take the node back by itself.");
        diagnosis_advise(diagnosis, "Run `berth doctor` on the node for the cause. Once that is "
                                    "mended, restart its slurmd.");
    }
    diagnosis_advise(diagnosis, "Then resume %s with `scontrol update NodeName=... State=RESUME`.",
                     saying->names.count > 1 ? "them" : "it");
}

/* Without the "[who@when]" at its end. NULL for one that an admin gave. */
static char *slurms_own_reason(const char *record)
{
    AUTO_FREE char *reason = field_of(record, "Reason=", "[\r\n");

    for (size_t length = strlen(reason ?: ""); length && reason[length - 1] == ' ';)
        reason[--length] = '\0';
    for (const char *const *start = WORDS("gres/", "Low ", "Kill task"); reason && *start; start++)
        if (str_after(reason, *start))
            return TAKE(reason);
    return NULL;
}

static void read_record(struct site *site, const char *record, struct sayings *stale,
                        struct sayings *reasons)
{
    AUTO_FREE char *name = field_of(record, "NodeName=", " \t\r\n");
    AUTO_FREE char *gres = field_of(record, "Gres=", " \t\r\n");
    AUTO_FREE char *reason = slurms_own_reason(record);
    AUTO(gres_specs) saved = parse_gres(gres ?: "");
    int64_t place = name_index_find(&site->nodes, name);

    if (place < 0)
        return;

    const struct node_config *node = &site->config.nodes.items[place];
    if (gres && differ(&node->gres, &saved))
        add_saying(stale, group_of(site, node), name, saved.count ? gres : "no GPU");
    if (reason)
        add_saying(reasons, group_of(site, node), name, reason);
}

void check_saved(struct site *site, const char *text)
{
    AUTO(sayings) stale = {0}, reasons = {0};

    for (const char *next, *start = strstr(text, "NodeName="); start; start = next) {
        next = strstr(start + 1, "NodeName=");

        AUTO_FREE char *record = str_copy_n(start, next ? (size_t)(next - start) : strlen(start));
        read_record(site, record, &stale, &reasons);
    }
    vec_each (saying, &stale)
        report_stale(site, saying);
    vec_each (saying, &reasons)
        report_reason(site, saying);
}
