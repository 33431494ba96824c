#include "conf/nodes.h"

#include <inttypes.h>

#include "base/str.h"
#include "conf/resources.h"
#include "conf/words.h"
#include "model/hostlist.h"

#define NAME_CHARACTERS "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789._-"

/* What all the nodes of a line share. */
struct node_line {
    struct node_config node;
    int64_t boards;
    int64_t sockets_per_board; /* if set, node.sockets does not count */
};

static void node_line_done(struct node_line *line)
{
    node_config_done(&line->node);
}

static bool read_state(const struct value_type *type, void *field, const char *text)
{
    struct node_config *node = field;

    (void)type;
    node->down = word_is(text, "DOWN");
    node->drained = words_find(WORDS("DRAIN", "DRAINED", "FAIL", "FAILING"), text) >= 0;
    return true;
}

// clang-format off
static const struct value_type state_type = {
    .read = read_state, .words = WORDS("UNKNOWN", "IDLE", "DOWN", "DRAIN", "DRAINED", "FAIL", "FAILING")};

#define NODE(key, type, member, ...) HONOURED(key, type, node_line, node.member, __VA_ARGS__)
#define STATE(what) \
    HONOURED_BY("State", &state_type, what, .refused = WORDS("CLOUD", "FUTURE", "EXTERNAL"), \
                .refusal = "Berth neither starts nodes nor holds them in reserve")
#define NO_CORE_SPEC "Berth keeps no cores back for the system"
#define NO_FRONTEND "batch scripts run on their own nodes, never on a front end"

const struct key_table node_keys = {"slurm.conf", "NodeName", (const struct key[]){
    HONOURED_BY("NodeName", NULL, "the nodes' names, or DEFAULT"),
    NO_EFFECT("BcastAddr", "Berth has no sbcast"),
    HONOURED("Boards", value_cpus, node_line, boards, "multiplies SocketsPerBoard"),
    UNSUPPORTED("CoreSpecCount", NO_CORE_SPEC, .idle = WORDS("0")),
    NODE("CoresPerSocket", value_cpus, cores_per_socket, "cores in each socket"),
    UNSUPPORTED("CpuBind", "tasks are not bound to CPUs by default", .idle = WORDS("none", "off")),
    NODE("CPUs", value_cpus, cpus, "as many as the node has threads, cores or sockets"),
    UNSUPPORTED("CpuSpecList", NO_CORE_SPEC),
    SAME_AS("Feature", "Features"),
    NODE("Features", value_list, features, "what --constraint chooses by"),
    NODE("Gres", value_gres_specs, gres, "GPUs and other generic resources"),
    NODE("MemSpecLimit", value_mib, mem_spec_mib, "memory that is kept from jobs"),
    HONOURED_BY("NodeAddr", NULL, "an address for each name"),
    HONOURED_BY("NodeHostname", NULL, "a host name for each name"),
    NO_EFFECT("Port", "agents connect to the controller, and listen on no port"),
    SAME_AS("Procs", "CPUs"),
    NODE("RealMemory", value_mib, mem_mib, "the node's memory"),
    NODE("Reason", value_text, reason, "why it is down or drained"),
    UNSUPPORTED("RestrictedCoresPerGPU", "no cores are kept for GPU jobs", .idle = WORDS("0")),
    NODE("Sockets", value_cpus, sockets, "sockets on all boards together"),
    HONOURED("SocketsPerBoard", value_cpus, node_line, sockets_per_board, "sockets on each board"),
    STATE("whether the node starts down or drained"),
    NODE("ThreadsPerCore", value_cpus, threads_per_core, "threads in each core"),
    NODE("TmpDisk", value_mib, tmp_mib, "the size of TmpFS"),
    UNSUPPORTED("Topology", "placement does not look at the network"),
    NO_EFFECT("TRESWeights", "Slurm never used it"),
    NODE("Weight", value_count, weight, "lighter nodes are used first"),
    {0},
}};

const struct key_table down_nodes_keys = {"slurm.conf", "DownNodes", (const struct key[]){
    HONOURED_BY("DownNodes", NULL, "nodes that start out of service"),
    NODE("Reason", value_text, reason, "why they do"),
    STATE("DOWN if it is not given"),
    {0},
}};

const struct key_table node_set_keys = {"slurm.conf", "NodeSet", (const struct key[]){
    HONOURED_BY("NodeSet", NULL, "a name that a partition's Nodes= can use"),
    HONOURED_BY("Feature", NULL, "takes in every node that has this feature"),
    HONOURED_BY("Nodes", NULL, "takes in these nodes"),
    {0},
}};

const struct key_table frontend_keys = {"slurm.conf", "FrontendName", (const struct key[]){
    UNSUPPORTED("FrontendName", NO_FRONTEND),
    NO_EFFECT("AllowGroups", NO_FRONTEND),
    NO_EFFECT("AllowUsers", NO_FRONTEND),
    NO_EFFECT("DenyGroups", NO_FRONTEND),
    NO_EFFECT("DenyUsers", NO_FRONTEND),
    NO_EFFECT("FrontendAddr", NO_FRONTEND),
    NO_EFFECT("Port", NO_FRONTEND),
    NO_EFFECT("Reason", NO_FRONTEND),
    NO_EFFECT("State", NO_FRONTEND),
    {0},
}};
// clang-format on

static bool cpus_fit(const struct node_config *node, int64_t sockets)
{
    int64_t cores = sockets * node->cores_per_socket;

    return node->cpus == sockets || node->cpus == cores ||
           node->cpus == cores * node->threads_per_core;
}

/* Slurm's manual says that Sockets= counts those of one board, but Slurm takes it for the total. */
static int64_t total_sockets(const struct node_line *line, int64_t per_socket)
{
    const struct node_config *node = &line->node;
    int64_t boards = line->boards ?: 1;

    if (line->sockets_per_board)
        return line->sockets_per_board * boards;
    if (node->sockets)
        return node->sockets;
    return node->cpus % per_socket == 0 ? MAX(node->cpus / per_socket, boards) : boards;
}

static void derive_topology(struct node_line *line, struct origin at, struct report *report)
{
    struct node_config *node = &line->node;

    if (line->boards <= 1 && !line->sockets_per_board && !node->sockets &&
        !node->cores_per_socket && !node->threads_per_core)
        return;
    node->cores_per_socket = node->cores_per_socket ?: 1;
    node->threads_per_core = node->threads_per_core ?: 1;

    int64_t per_socket = node->cores_per_socket * node->threads_per_core;
    int64_t sockets = total_sockets(line, per_socket);
    if (per_socket > value_cpus.max / sockets) {
        report_error(report, at,
                     "the sockets, cores and threads make more than %" PRId64
                     " CPUs; `slurmd -C` on the node prints the right line",
                     value_cpus.max);
        return;
    }
    node->sockets = sockets;
    if (cpus_fit(node, node->sockets))
        return;
    if (node->cpus) {
        report_warning(report, at,
                       "CPUs=%" PRId64
                       " is not the number of sockets, cores or threads, so %" PRId64
                       " is used; `slurmd -C` on the node prints the right line",
                       node->cpus, node->sockets * per_socket);
        report_tag(report, TOPIC_OVERRIDDEN, NULL, NULL);
    }
    node->cpus = node->sockets * per_socket;
}

static void check_memory(const struct node_config *node, struct origin at, struct report *report)
{
    if (node->mem_mib && node->mem_spec_mib >= node->mem_mib) {
        report_error(report, at,
                     "MemSpecLimit=%" PRId64 " leaves jobs nothing of RealMemory=%" PRId64
                     "; lower it",
                     node->mem_spec_mib, node->mem_mib);
        report_tag(report, TOPIC_ONLY_BERTH, NULL, NULL);
    }
}

/* The value of `key` as one name for each of the line's nodes, or as none. */
static void expand_for_each(struct reader *reader, const struct statement *statement,
                            const char *key, size_t nodes, struct strv *names)
{
    const struct pair *pair = statement_find(statement, key);

    if (!pair || !reader_expand(reader, pair, names))
        return;
    /* Several agents on one host share its name. */
    if (names->count == 1 && reader_afford(reader, pair->at, nodes, strlen(names->items[0])))
        while (names->count < nodes)
            strv_add(names, names->items[0]);
    if (names->count && names->count < nodes)
        report_error(&reader->report, pair->at,
                     "%s= has %zu names for %zu nodes; give one for each", key, names->count,
                     nodes);
}

static bool is_usable(const struct reader *reader, const char *name)
{
    return name_index_find(&reader->nodes, name) < 0 && !name[strspn(name, NAME_CHARACTERS)] &&
           words_find(WORDS("ALL", "DEFAULT"), name) < 0;
}

static void report_unusable(struct reader *reader, const char *name, struct origin at)
{
    int64_t earlier = name_index_find(&reader->nodes, name);

    if (earlier >= 0)
        report_error(&reader->report, at, "node %s is already defined at %s; remove one of the two",
                     name, reader->config->nodes.items[earlier].where);
    else
        report_error(&reader->report, at,
                     "'%s' cannot be a node's name; use letters, digits "
                     "and . _ -, and neither ALL nor DEFAULT",
                     name);
}

static size_t node_bytes(const struct node_config *node)
{
    size_t bytes = sizeof *node + strlen(node->where) + strlen(node->reason ?: "");

    vec_each (feature, &node->features)
        bytes += sizeof *feature + strlen(*feature);
    vec_each (spec, &node->gres)
        bytes += sizeof *spec + strlen(spec->name) + strlen(spec->type ?: "");
    return bytes;
}

static void add_nodes(struct reader *reader, const struct statement *statement,
                      const struct node_config *model)
{
    const struct pair *head = statement->items;
    AUTO(strv) names = {0};
    AUTO(strv) hosts = {0};
    AUTO(strv) addresses = {0};

    if (!reader_expand(reader, head, &names) ||
        !reader_afford(reader, head->at, names.count, node_bytes(model)))
        return;
    if (!names.count)
        report_error(&reader->report, head->at, "NodeName= is empty; give the node's name");
    expand_for_each(reader, statement, "NodeHostname", names.count, &hosts);
    expand_for_each(reader, statement, "NodeAddr", names.count, &addresses);
    for (size_t i = 0, unusable = 0; i < names.count; i++) {
        if (!is_usable(reader, names.items[i])) {
            if (!unusable++)
                report_unusable(reader, names.items[i], head->at);
            continue;
        }

        struct node_config *node = vec_push(&reader->config->nodes);
        *node = node_config_copy(model);
        node->name = TAKE(names.items[i]);
        node->host = i < hosts.count ? TAKE(hosts.items[i]) : NULL;
        node->address = i < addresses.count ? TAKE(addresses.items[i]) : NULL;
        name_index_add(&reader->nodes, node->name, reader->config->nodes.count - 1);
    }
}

/* Either key replaces a default that was given by the other. */
static void choose_sockets(struct node_line *line, const struct statement *statement,
                           struct report *report)
{
    const struct pair *total = statement_find(statement, "Sockets");

    if (total && statement_find(statement, "SocketsPerBoard")) {
        report_warning(report, total->at,
                       "Sockets= and SocketsPerBoard= exclude each other, and SocketsPerBoard= is "
                       "used; remove one");
        report_tag(report, TOPIC_OVERRIDDEN, total, NULL);
    } else if (total) {
        line->sockets_per_board = 0;
    }
}

static void read_node_line(struct reader *reader, const struct statement *statement,
                           struct node_line *defaults)
{
    const struct pair *head = statement->items, *gres = statement_find(statement, "Gres");
    bool is_default = word_is(head->value, "DEFAULT");
    AUTO(node_line)
    own = {node_config_copy(&defaults->node), defaults->boards, defaults->sockets_per_board};
    struct node_line *line = is_default ? defaults : &own;
    bool is_valid = keys_apply(&node_keys, statement, line, &reader->report);

    choose_sockets(line, statement, &reader->report);
    if (gres && is_valid)
        resources_check_specs(reader, gres, &line->node.gres);
    if (is_default) {
        if (statement_find(statement, "NodeHostname") || statement_find(statement, "NodeAddr"))
            report_error(&reader->report, head->at,
                         "NodeHostname= and NodeAddr= cannot have a default; move them to the "
                         "nodes' own lines");
        return;
    }
    derive_topology(line, head->at, &reader->report);
    check_memory(&line->node, head->at, &reader->report);
    line->node.where = origin_format(head->at);
    add_nodes(reader, statement, &line->node);
}

static void read_node_set(struct reader *reader, const struct statement *statement)
{
    const struct pair *head = statement->items, *nodes = statement_find(statement, "Nodes"),
                      *feature = statement_find(statement, "Feature");
    const struct config *config = reader->config;
    struct ints places = {0};

    keys_apply(&node_set_keys, statement, NULL, &reader->report);
    if (name_index_find(&reader->nodes, head->value) >= 0 ||
        name_index_find(&reader->set_names, head->value) >= 0) {
        report_error(&reader->report, head->at,
                     "%s is already a node or a NodeSet; choose another name", head->value);
        return;
    }
    if (nodes)
        reader_resolve(reader, nodes, &places);
    if (feature && reader_afford(reader, head->at, config->nodes.count, 0))
        vec_each (node, &config->nodes)
            if (strv_contains(&node->features, feature->value))
                *vec_push(&places) = node - config->nodes.items;
    name_index_add(&reader->set_names, head->value, reader->sets.count);
    *vec_push(&reader->sets) = places;
    strv_add(&reader->set_features, feature ? feature->value : "");
}

static void read_down_nodes(struct reader *reader, const struct statement *statement)
{
    const struct pair *head = statement->items;
    AUTO(node_line) line = {.node.down = true};
    AUTO(ints) places = {0};

    keys_apply(&down_nodes_keys, statement, &line, &reader->report);
    reader_resolve(reader, head, &places);
    if (!reader_afford(reader, head->at, places.count, strlen(line.node.reason ?: "")))
        return;
    vec_each (place, &places) {
        struct node_config *node = &reader->config->nodes.items[*place];

        node->down |= line.node.down;
        node->drained |= line.node.drained;
        if (line.node.reason)
            str_set(&node->reason, line.node.reason);
    }
}

void nodes_read(struct reader *reader, const struct statements *statements)
{
    AUTO(node_line) defaults = {.node.weight = 1};

    vec_each (statement, statements)
        if (keys_of_statement(statement) == &node_keys)
            read_node_line(reader, statement, &defaults);
    vec_each (statement, statements)
        if (keys_of_statement(statement) == &node_set_keys)
            read_node_set(reader, statement);
    vec_each (statement, statements) {
        if (keys_of_statement(statement) == &down_nodes_keys)
            read_down_nodes(reader, statement);
        else if (keys_of_statement(statement) == &frontend_keys)
            keys_apply(&frontend_keys, statement, NULL, &reader->report);
    }
}
