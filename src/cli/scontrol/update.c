/* `scontrol update`, for nodes and their GPUs. */
#include <string.h>

#include "base/str.h"
#include "cli/say.h"
#include "cli/scontrol/words.h"
#include "conf/resources.h"
#include "model/hostlist.h"

/* Prints its own error, and returns the exit status. */
typedef int key_fn(struct node_update *update, const char *value);

/* Slurm gives each key the least that stands for it, so that a new key spoils no abbreviation. */
struct update_key {
    const char *name;
    size_t shortest;
    key_fn *set;
};

static int set_nodes(struct node_update *update, const char *value)
{
    AUTO(error) err = {0};

    strv_done(&update->nodes);
    return hostlist_expand(&update->nodes, value, &err) < 0 ? say_error("%s", err.text) : 0;
}

static int set_state(struct node_update *update, const char *value)
{
    static const struct {
        const char *name;
        enum node_change change;
    } states[] = {
        {"DOWN", NODE_DOWN},   {"DRAIN", NODE_DRAIN},   {"FAIL", NODE_DRAIN},
        {"IDLE", NODE_RESUME}, {"RESUME", NODE_RESUME}, {"UNDRAIN", NODE_UNDRAIN},
    };

    for (size_t i = 0; i < COUNT_OF(states); i++) {
        if (word_abbreviates(value, strlen(value), states[i].name, 3)) {
            update->change = states[i].change;
            return 0;
        }
    }
    return scontrol_fail("Invalid input: state=%s\nRequest aborted\n"
                         "Valid states are: DOWN DRAIN FAIL IDLE RESUME UNDRAIN",
                         value);
}

/* Scripts often quote a reason twice, and Slurm drops the inner pair. */
static int set_reason(struct node_update *update, const char *value)
{
    const char *text = str_after(value, "\"") ?: value;
    size_t length = strlen(text);

    str_move(&update->reason, str_copy_n(text, length - (length && text[length - 1] == '"')));
    return 0;
}

static int set_gpu(struct node_update *update, const char *value)
{
    str_set(&update->gpu, value);
    return 0;
}

static int set_features(struct node_update *update, const char *value)
{
    update->sets_features = true;
    strv_done(&update->features);
    strv_split(&update->features, value, ", ");
    return 0;
}

static int set_weight(struct node_update *update, const char *value)
{
    update->sets_weight = true;
    if (!str_to_int(value, 0, UINT32_MAX, &update->weight))
        return say_error("Weight value (%s) is not a valid number", value);
    return 0;
}

static int set_gres(struct node_update *update, const char *value)
{
    AUTO(error) err = {0};

    update->sets_gres = true;
    if (value_read(&value_gres_specs, &update->gres, value, &err) < 0)
        return scontrol_fail("Invalid input: Gres=%s\n%s", value, err.text);
    return 0;
}

// clang-format off
static const struct update_key node_update_keys[] = {
    {"ActiveFeatures",    2, set_features},
    {"AvailableFeatures", 2, set_features},
    {"Features",          1, set_features},
    {"Gpu",               3, set_gpu},
    {"Gres",              1, set_gres},
    {"NodeName",          3, set_nodes},
    {"Reason",            1, set_reason},
    {"State",             1, set_state},
    {"Weight",            1, set_weight},
    {0},
};

static const struct update_key other_entities[] = {
    {"FrontendName", 2}, {"PartitionName", 3},
    {"SlurmctldDebug", 2}, {"StepId", 4}, {"SuspendExcNodes", 11}, {"SuspendExcParts", 11},
    {"SuspendExcStates", 11},
    {0},
};

static const struct update_key job_entities[] = {{"JobId", 3}, {"JobName", 4}, {0}};
// clang-format on

static const struct update_key *find_key(const struct update_key *keys, const char *pair)
{
    for (const struct update_key *key = keys; key->name; key++)
        if (word_abbreviates(pair, strcspn(pair, "="), key->name, key->shortest))
            return key;
    return NULL;
}

static bool names_jobs(char *const *args)
{
    while (*args && !find_key(job_entities, *args))
        args++;
    return *args;
}

static int check_entity(char *const *args)
{
    const struct update_key *other = NULL;
    bool names_nodes = false;

    for (; *args; args++) {
        const struct update_key *key = find_key(node_update_keys, *args);

        if (!strchr(*args, '='))
            return say_error("Invalid input: %s  Request aborted", *args);
        names_nodes |= key && key->set == set_nodes;
        other = other ?: find_key(other_entities, *args);
    }
    if (names_nodes)
        return 0;
    if (other)
        return say_error("'update %s' is not supported by this version of Berth", other->name);
    return scontrol_fail(
        "No valid entity in update command\nInput line must include \"NodeName\" or \"JobId\"");
}

static int parse(struct node_update *update, char *const *args)
{
    for (; *args; args++) {
        const struct update_key *key = find_key(node_update_keys, *args);

        if (!key)
            return scontrol_fail("Update of this parameter is not supported: %s\nRequest aborted",
                                 *args);
        if (key->set(update, strchr(*args, '=') + 1) != 0)
            return 1;
    }
    return 0;
}

static int check(const struct node_update *update)
{
    bool closes = update->change == NODE_DRAIN || update->change == NODE_DOWN;

    if (closes && !(update->reason && *update->reason))
        return scontrol_fail(
            "You must specify a reason when DOWNING or DRAINING a node. Request denied");
    if (!update->change && !update->reason && !update->sets_features && !update->sets_weight &&
        !update->sets_gres)
        return scontrol_fail("No changes specified");
    if (!update->nodes.count)
        return scontrol_fail("slurm_update error: Invalid node name specified");
    return 0;
}

int scontrol_update(struct scontrol *scontrol, char *const *args)
{
    AUTO(node_update) update = {0};
    AUTO(error) err = {0};

    if (!args[0])
        return scontrol_fail("too few arguments for update keyword");
    if (names_jobs(args))
        return scontrol_update_job(scontrol, args);
    if (scontrol_reservation_named(args))
        return scontrol_update_reservation(scontrol, args);
    if (check_entity(args) != 0 || parse(&update, args) != 0 || check(&update) != 0)
        return 1;
    if (client_call(&scontrol->client, MSG_UPDATE_NODES, &update, MSG_OK, NULL, &err) < 0)
        return scontrol_fail("slurm_update error: %s", err.text);
    return 0;
}
