#include "conf/gres_file.h"

#include <inttypes.h>

#include "base/str.h"
#include "conf/resources.h"
#include "conf/words.h"
#include "model/hostlist.h"
#include "model/inventory.h"

enum {
    FILES_MAX = 1024,
    /* Working out a node's Gres= reads every line, so only this many are offered. */
    OFFERS_MAX = 16,
};

static bool read_autodetect(const struct value_type *type, void *field, const char *text)
{
    (void)type;
    *(enum autodetect *)field = MAX(words_find(autodetect_names, text), 0);
    return true;
}

static bool read_files(const struct value_type *type, void *field, const char *text)
{
    AUTO(strv) files = {0};

    (void)type;
    if (hostlist_expand(&files, text, NULL) < 0 || files.count > FILES_MAX)
        return false;
    vec_each (file, &files)
        if (**file != '/')
            return false;
    strv_done(field);
    *(struct strv *)field = TAKE(files);
    return true;
}

static bool read_cores(const struct value_type *type, void *field, const char *text)
{
    bool has_brackets = *text == '[' && text[strlen(text) - 1] == ']';
    AUTO_FREE char *list = has_brackets ? str_copy_n(text + 1, strlen(text) - 2) : str_copy(text);
    AUTO(bitmap) cores = {0};

    (void)type;
    return bitmap_parse(&cores, list) && value_text.read(&value_text, field, list);
}

static bool read_links(const struct value_type *type, void *field, const char *text)
{
    AUTO(strv) items = {0};
    int64_t links;

    (void)type;
    strv_split(&items, text, ",");
    vec_each (item, &items)
        if (!str_to_int(*item, -1, FILES_MAX, &links))
            return false;
    return value_text.read(&value_text, field, text);
}

static bool read_flags(const struct value_type *type, void *field, const char *text)
{
    AUTO_FREE char *lower = word_lower(text);

    (void)type;
    return value_list.read(&value_list, field, lower);
}

// clang-format off
static const struct value_type
    autodetect_type = {.read = read_autodetect,
                       .words = WORDS("nvml", "nvidia", "rsmi", "oneapi", "full", "off")},
    files_type = {"up to 1024 absolute paths, such as /dev/nvidia[0-3]", read_files},
    cores_type = {"numbers and ranges, such as 0-15,32-47", read_cores},
    links_type = {"a number for each device and -1 for this one, such as -1,2,0,0", read_links},
    flags_type = {.read = read_flags, .is_list = true,
                  .words = WORDS("CountOnly", "all_sharing", "nvidia_gpu_env", "amd_gpu_env",
                                 "intel_gpu_env", "opencl_env", "no_gpu_env")};

#define GRES(key, type, member, ...) HONOURED(key, type, gres_line, member, __VA_ARGS__)

const struct key_table gres_keys = {"gres.conf", NULL, (const struct key[]){
    GRES("AutoDetect", autodetect_type, autodetect, "how GPUs are found, on all nodes or on the line's",
         .refused = WORDS("nrt"), .refusal = "Berth does not detect AWS Neuron devices"),
    GRES("Cores", cores_type, cores, "the cores that are near the device"),
    GRES("Count", value_gres_count, count, "how many there are; by default one for each file"),
    GRES("CPUs", cores_type, cores, "the older form of Cores"),
    GRES("File", files_type, files, "a file for each device"),
    SAME_AS("Files", "File"),
    GRES("Flags", flags_type, flags, "whether it is only a count, and which variables jobs get; all_sharing has no effect",
         .refused = WORDS("explicit", "one_sharing"),
         .refusal = "Berth does not hold a resource or its devices back in this way"),
    SAME_AS("Link", "Links"),
    GRES("Links", links_type, links, "the device's links to the others"),
    GRES("MultipleFiles", files_type, files, "the files of one device"),
    GRES("Name", value_gres_word, name, "the resource, such as gpu"),
    HONOURED_BY("NodeName", NULL, "the nodes that the line is for; by default all"),
    GRES("Type", value_gres_word, type, "the model, such as a100"),
    {0},
}};
// clang-format on

static int64_t device_count(const struct gres_line *line)
{
    return line->multiple_files ? 1 : (int64_t)line->files.count;
}

static bool check_line(const struct gres_line *line, const struct statement *statement,
                       struct report *report)
{
    struct origin at = statement->items->at;
    bool describes = line->type || line->count || line->files.count || line->cores || line->links ||
                     line->flags.count;

    if (!line->name && (describes || !statement_find(statement, "AutoDetect")))
        report_error(report, at, "the line names no resource; add Name=gpu or another name");
    else if (line->multiple_files && statement_find(statement, "File"))
        report_error(report, at,
                     "File= and MultipleFiles= exclude each other; keep File= for "
                     "several devices, or MultipleFiles= for one");
    else if (line->count && line->files.count && !gres_is_shared(line->name) &&
             line->count != device_count(line))
        report_error(report, at,
                     "Count=%" PRId64 " does not agree with the files, which make %" PRId64
                     " device%s; remove Count=, or correct the files",
                     line->count, device_count(line), str_plural(device_count(line)));
    else if (line->links && device_count(line) > 1)
        report_error(report, at,
                     "Links= describes one device, but File= names %" PRId64
                     "; give each its own line",
                     device_count(line));
    else
        return true;
    if (!line->name || (line->links && !line->count))
        report_tag(report, TOPIC_ONLY_BERTH, NULL, NULL);
    return false;
}

static void warn_of_strangers(struct reader *reader, const struct strv *nodes,
                              const struct pair *pair)
{
    AUTO(strv) strangers = {0};

    vec_each (name, nodes)
        if (name_index_find(&reader->nodes, *name) < 0)
            strv_add(&strangers, *name);
    if (strangers.count && reader->config->nodes.count) {
        AUTO_FREE char *list = hostlist_compress(&strangers);

        report_warning(&reader->report, pair->at,
                       "slurm.conf does not define %s; correct the name, or add NodeName=%s there",
                       list, list);
        report_tag(&reader->report, TOPIC_UNKNOWN_NODE, pair, list);
    }
}

static bool read_nodes(struct reader *reader, const struct pair *pair, struct strv *nodes)
{
    if (!reader_expand(reader, pair, nodes))
        return false;
    if (!nodes->count)
        report_error(&reader->report, pair->at,
                     "NodeName= is empty; name the nodes, or remove it to mean all of them");
    warn_of_strangers(reader, nodes, pair);
    return nodes->count;
}

/* False if the line adds nothing. */
static bool read_line(struct reader *reader, const struct statement *statement,
                      struct gres_line *line)
{
    const struct pair *nodes = statement_find(statement, "NodeName");
    struct origin at = statement->items->at;

    if (!keys_apply(&gres_keys, statement, line, &reader->report) ||
        !reader_afford(reader, at, line->files.count, HOSTLIST_NAME_MAX_BYTES) ||
        (nodes && !read_nodes(reader, nodes, &line->nodes)))
        return false;
    if (line->name)
        str_move(&line->name, resources_name(line->name));
    line->multiple_files = statement_find(statement, "MultipleFiles");
    line->cores_are_cpus = statement_find(statement, "CPUs") && !statement_find(statement, "Cores");
    if (!check_line(line, statement, &reader->report))
        return false;
    /* Count=0 says that there is none, which a record cannot tell from no Count at all. */
    if (!line->count && statement_find(statement, "Count")) {
        AUTO(gres_line) whole = TAKE(*line);

        *line = (struct gres_line){TAKE(whole.nodes), whole.autodetect};
    }
    line->where = origin_format(at);
    return line->name || line->autodetect;
}

static bool has_resource(const struct gres_specs *specs, const char *name)
{
    vec_each (spec, specs)
        if (str_equal(spec->name, name))
            return true;
    return false;
}

static void add_line_to_specs(struct gres_specs *specs, const struct gres_line *line)
{
    int64_t count = line->count ?: device_count(line) ?: 1;

    vec_each (spec, specs) {
        if (str_equal(spec->name, line->name) && str_equal(spec->type, line->type)) {
            spec->count += MIN(count, INT64_MAX - spec->count);
            return;
        }
    }
    *vec_push(specs) = (struct gres_spec){str_copy(line->name), str_copy(line->type), count};
}

/* The Gres= that gives the node all that it has now, and all that gres.conf says it has. */
static char *whole_gres(const struct config *config, const struct node_config *node)
{
    AUTO(node_config) whole = node_config_copy(node);

    vec_each (line, &config->gres_lines)
        if (line->name && !has_resource(&node->gres, line->name) && whole.gres.count < FILES_MAX &&
            (!line->nodes.count || strv_contains(&line->nodes, node->name)))
            add_line_to_specs(&whole.gres, line);
    return resources_format(&whole.gres);
}

/*
 * A node of the line whose Gres= lacks the resource, or NULL. A line for every node is content
 * with one node that has it, as clusters with CPU-only nodes share the file.
 */
static const struct node_config *find_lacking(const struct reader *reader,
                                              const struct gres_line *line)
{
    const struct config *config = reader->config;

    vec_each (name, &line->nodes) {
        int64_t place = name_index_find(&reader->nodes, *name);

        if (place >= 0 && !has_resource(&config->nodes.items[place].gres, line->name))
            return &config->nodes.items[place];
    }
    if (line->nodes.count)
        return NULL;
    vec_each (node, &config->nodes)
        if (has_resource(&node->gres, line->name))
            return NULL;
    return config->nodes.items;
}

static void offer_gres(struct reader *reader, const struct gres_line *line, struct origin at,
                       struct strv *offered)
{
    const struct node_config *node =
        offered->count < OFFERS_MAX ? find_lacking(reader, line) : NULL;

    if (!node || strv_contains(offered, node->where))
        return;
    strv_add(offered, node->where);

    AUTO_FREE char *gres = whole_gres(reader->config, node);
    report_warning(&reader->report, at,
                   "node %s has no %s in its Gres=, so jobs cannot ask for it; write Gres=%s at %s",
                   node->name, line->name, gres, node->where);
}

void gres_file_read(struct reader *reader, const struct statements *statements)
{
    struct gres_lines *lines = &reader->config->gres_lines;
    VEC(struct origin) origins = {0};
    AUTO(strv) offered = {0};

    vec_each (statement, statements) {
        AUTO(gres_line) line = {0};

        if (read_line(reader, statement, &line)) {
            *vec_push(lines) = TAKE(line);
            *vec_push(&origins) = statement->items->at;
        }
    }
    vec_each (at, &origins) {
        const struct gres_line *line = &lines->items[at - origins.items];

        if (line->name) {
            resources_declare(reader, line->name, *at);
            offer_gres(reader, line, *at, &offered);
        }
    }
    vec_free(&origins);
}
