/* What the parser found, as it matters to Slurm. Its other warnings have checks of their own. */
#include <ctype.h>

#include "doctor/checks.h"
#include "model/hostlist.h"

#define DAEMONS_STOP "Slurm's daemons refuse to start on a file that they cannot parse."

/* The parser's text is "cause; fix". */
static struct diagnosis *adopt(struct site *site, const struct finding *finding, enum code code,
                               enum severity severity)
{
    const char *cure = strstr(finding->text, "; ");
    struct diagnosis *diagnosis = diagnose(
        &site->diagnoses, code, severity, finding->pair, "%.*s",
        (int)(cure ? (size_t)(cure - finding->text) : strlen(finding->text)), finding->text);

    diagnosis_place(diagnosis, finding->file, finding->line);
    if (cure)
        diagnosis_advise(diagnosis, "%c%s%s", toupper((unsigned char)cure[2]), cure + 3,
                         strchr(cure, '?') ? "" : ".");
    return diagnosis;
}

/* A copy of a site's files still names the folder that they came from, and that is no fault. */
static void report_include(struct site *site, const struct finding *finding)
{
    bool is_copy = finding->topic == TOPIC_MOVED_FILE && !site->here;
    struct diagnosis *diagnosis =
        adopt(site, finding, CODE_MISSING_INCLUDE, is_copy ? SEVERITY_NOTE : SEVERITY_ERROR);

    diagnosis_explain(diagnosis,
                      "Where that file is missing, each of Slurm's programs waits a minute for "
                      "it, and then stops.");
    if (finding->topic == TOPIC_MOVED_FILE) {
        diagnosis_advise(diagnosis,
                         "A name with no folder is looked for beside slurm.conf:\nInclude %s",
                         finding->detail);
        return;
    }
    diagnosis_explain(diagnosis, "Other findings may follow from what it should hold.");
    diagnosis_advise(diagnosis, "Put the file there, or correct or remove this line.");
}

static void report_unknown_key(struct site *site, const struct finding *finding)
{
    struct diagnosis *diagnosis = adopt(site, finding, CODE_UNKNOWN_KEY, SEVERITY_ERROR);

    diagnosis_explain(diagnosis, DAEMONS_STOP);
    if (finding->detail)
        fix_pair(fix_for(site, diagnosis), finding->pair, finding->detail, finding->pair->value);
}

static void drop_nodes(struct fix fix, const struct pair *pair, const char *unknown)
{
    AUTO(strv) all = {0}, dropped = {0}, kept = {0};
    AUTO(name_index) index = {0};

    hostlist_expand(&all, pair->value, NULL);
    hostlist_expand(&dropped, unknown, NULL);
    vec_each (name, &dropped)
        if (name_index_find(&index, *name) < 0)
            name_index_add(&index, *name, 0);
    vec_each (name, &all)
        if (name_index_find(&index, *name) < 0)
            strv_add(&kept, *name);

    AUTO_FREE char *list = hostlist_compress(&kept);
    if (kept.count)
        fix_value(fix, pair, list);
}

static bool is_of_node_set(const struct site *site, const struct pair *pair)
{
    vec_each (statement, &site->files.slurm)
        if (pair >= statement->items && pair < statement->items + statement->count)
            return keys_of_statement(statement) == &node_set_keys;
    return false;
}

static void report_unknown_nodes(struct site *site, const struct finding *finding)
{
    const struct pair *pair = finding->pair;
    bool stops = word_is(pair->key, "Nodes") && !is_of_node_set(site, pair);
    struct diagnosis *diagnosis = adopt(site, finding, CODE_UNKNOWN_NODE, error_if(stops));

    diagnosis_explain(diagnosis, "%s",
                      stops ? "slurmctld refuses to start."
                            : "The line does nothing for a node that Slurm does not know. If the "
                              "name is misspelt, the node that was meant goes without it.");
    if (stops)
        drop_nodes(fix_for(site, diagnosis), pair, finding->detail);
}

static bool is_given_as_type(const struct site *site, const char *item)
{
    AUTO(strv) fields = {0};

    strv_split(&fields, item, ":");
    vec_each (line, &site->config.gres_lines)
        if (word_is(line->type, fields.items[1]))
            return true;
    return false;
}

static void report_swapped(struct site *site, const struct finding *finding)
{
    const char *meant = strchr(finding->detail, ' ') + 1;
    AUTO_FREE char *item = str_copy_n(finding->detail, strcspn(finding->detail, " "));

    if (is_given_as_type(site, item))
        return;

    struct diagnosis *diagnosis = adopt(site, finding, CODE_GRES_FIELDS_SWAPPED, SEVERITY_ERROR);
    diagnosis_explain(diagnosis,
                      "Slurm reads NAME:TYPE:COUNT, and takes the number for a type. The node "
                      "is drained for lack of that type, or offers a single device.");
    fix_item(fix_for(site, diagnosis), finding->pair, item, meant);
}

static void report_only_berth(struct site *site, const struct finding *finding)
{
    struct diagnosis *diagnosis = adopt(site, finding, CODE_NOT_SUPPORTED, SEVERITY_NOTE);

    if (finding->kind == FINDING_UNSUPPORTED)
        str_move(&diagnosis->advice, str_format("#berth: waive %s", finding->key));
}

static void report(struct site *site, const struct finding *finding)
{
    switch (finding->kind == FINDING_UNSUPPORTED ? TOPIC_ONLY_BERTH : finding->topic) {
    case TOPIC_MISSING_FILE:
    case TOPIC_MOVED_FILE:
        report_include(site, finding);
        break;
    case TOPIC_UNKNOWN_KEY:
        report_unknown_key(site, finding);
        break;
    case TOPIC_UNKNOWN_NODE:
        if (site->is_complete)
            report_unknown_nodes(site, finding);
        break;
    case TOPIC_SWAPPED:
        report_swapped(site, finding);
        break;
    case TOPIC_OVERRIDDEN:
        diagnosis_explain(adopt(site, finding, CODE_OVERRIDDEN_VALUE, SEVERITY_WARNING),
                          "Slurm starts, but one of the values has no effect.");
        break;
    case TOPIC_ONLY_BERTH:
        report_only_berth(site, finding);
        break;
    case TOPIC_OTHER:
        if (finding->kind == FINDING_ERROR)
            diagnosis_explain(
                adopt(site, finding, CODE_INVALID_LINE, SEVERITY_ERROR),
                "Slurm stops at most such mistakes, and reads the rest as was not meant.");
        break;
    }
}

/* A controller or a login host is no node, and nothing is wrong with that. */
static void check_host(struct site *site)
{
    const struct referral *referral = site->referral;
    enum severity severity = referral->survey.gpus.count ? SEVERITY_WARNING : SEVERITY_NOTE;
    struct diagnosis *diagnosis = diagnose(
        &site->diagnoses, CODE_UNKNOWN_NODE, referral->node ? SEVERITY_ERROR : severity, NULL,
        "no NodeName= line names %s, so this machine's hardware was not checked", site->host);

    diagnosis_place(diagnosis, site->paths[SLURM_CONF], 0);
    diagnosis_explain(diagnosis,
                      "slurmd does not start on a host that it cannot find in the file.");
    diagnosis_advise(
        diagnosis, "If it is a node under another name, give --node NAME. If it is to become "
                   "one, `berth gpus --conf-lines` prints its lines. If neither, give --offline.");
}

void check_reading(struct site *site)
{
    vec_each (finding, &site->findings)
        report(site, finding);
    if (site->host && !site->here)
        check_host(site);
}
