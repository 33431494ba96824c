/* Sorts nodes into groups, so that the work and the findings grow with the lines, not the nodes. */
#include <errno.h>
#include <inttypes.h>

#include "base/str.h"
#include "conf/words.h"
#include "doctor/site.h"
#include "model/hostlist.h"
#include "model/inventory.h"

enum {
    BRIEF_MAX_BYTES = 60,
    PAIRINGS_MAX = 1 << 24, /* of a group with a line */
};

/* From a record's `where` back to the statement that it was read from. */
struct origins {
    const struct statements *statements;
    struct strv wheres;
    struct name_index index;
};

struct forming {
    struct site *site;
    struct origins slurm, gres;
    struct ints general;     /* places in config.gres_lines of the lines for every node */
    struct ints *named;      /* for each node, those of the lines that name it */
    struct ints gpu_line_of; /* for each of config.gres_lines, its place in gpu_lines, or -1 */
    struct name_index keys;
};

static struct origins origins_of(const struct statements *statements)
{
    struct origins origins = {statements};

    vec_each (statement, statements) {
        char *where = *vec_push(&origins.wheres) = origin_format(statement->items->at);

        if (name_index_find(&origins.index, where) < 0)
            name_index_add(&origins.index, where, (size_t)(statement - statements->items));
    }
    return origins;
}

static const struct statement *statement_at(const struct origins *origins, const char *where)
{
    return &origins->statements->items[name_index_find(&origins->index, where)];
}

static void origins_done(struct origins *origins)
{
    name_index_done(&origins->index);
    strv_done(&origins->wheres);
}

static void forming_done(struct forming *forming)
{
    origins_done(&forming->slurm);
    origins_done(&forming->gres);
    ints_done(&forming->general);
    for (size_t i = 0; i < forming->site->config.nodes.count; i++)
        ints_done(&forming->named[i]);
    free(forming->named);
    ints_done(&forming->gpu_line_of);
    name_index_done(&forming->keys);
}

static void deal_lines(struct forming *forming)
{
    struct site *site = forming->site;

    vec_each (line, &site->config.gres_lines) {
        int64_t place = line - site->config.gres_lines.items;
        bool is_gpu = str_equal(line->name, "gpu");

        *vec_push(&forming->gpu_line_of) = is_gpu ? (int64_t)site->gpu_lines.count : -1;
        if (is_gpu)
            *vec_push(&site->gpu_lines) =
                (struct gpu_line){line, statement_at(&forming->gres, line->where)};
        if (!line->nodes.count)
            *vec_push(&forming->general) = place;
        vec_each (name, &line->nodes) {
            int64_t node = name_index_find(&site->nodes, *name);

            if (node >= 0 && !ints_contain(&forming->named[node], place))
                *vec_push(&forming->named[node]) = place;
        }
    }
}

static void take_lines(struct forming *forming, struct group *group, const struct ints *places)
{
    enum autodetect own = AUTODETECT_UNSET;

    vec_each (place, places) {
        const struct gres_line *line = &forming->site->config.gres_lines.items[*place];
        int64_t gpu_line = forming->gpu_line_of.items[*place];

        if (gpu_line >= 0)
            *vec_push(&group->lines) = &forming->site->gpu_lines.items[gpu_line];
        if (gres_is_shared(line->name))
            *vec_push(&group->shares) =
                (struct gpu_line){line, statement_at(&forming->gres, line->where)};
        if (line->autodetect) {
            if (line->nodes.count && own && own != line->autodetect)
                group->autodetect_clash = group->autodetect_at;
            own = line->autodetect;
            group->autodetect = line->autodetect;
            group->autodetect_at =
                statement_find(statement_at(&forming->gres, line->where), "AutoDetect");
        }
    }
}

static int64_t find_group(struct forming *forming, const struct node_config *node,
                          const struct ints *named)
{
    struct site *site = forming->site;
    AUTO(buf) key = {0};

    buf_add_str(&key, node->where);
    vec_each (place, named)
        buf_printf(&key, " %" PRId64, *place);

    int64_t place = name_index_find(&forming->keys, key.data);
    if (place >= 0)
        return place;

    struct group *group = vec_push(&site->groups);
    *group = (struct group){statement_at(&forming->slurm, node->where), node,
                            .is_named = named->count, .key = buf_take(&key)};
    take_lines(forming, group, &forming->general);
    take_lines(forming, group, named);
    name_index_add(&forming->keys, group->key, site->groups.count - 1);
    return (int64_t)site->groups.count - 1;
}

static const char *only_type(const struct node_config *node)
{
    const char *type = NULL;
    int count = 0;

    vec_each (spec, &node->gres) {
        if (str_equal(spec->name, "gpu")) {
            type = spec->type;
            count++;
        }
    }
    return count == 1 ? type : NULL;
}

static void count_readers(const struct group *group)
{
    const char *type = only_type(group->node);

    vec_each (each, &group->lines) {
        struct gpu_line *line = *each;

        line->wanted = !line->readers || word_is(line->wanted, type) ? type : NULL;
        line->readers += group->names.count;
    }
}

int groups_form(struct site *site, struct error *err)
{
    const struct config *config = &site->config;
    AUTO(forming)
    forming = {site, origins_of(&site->files.slurm), origins_of(&site->files.gres),
               .named = mem_zeroed((config->nodes.count + 1) * sizeof(struct ints))};

    vec_each (node, &config->nodes)
        name_index_add(&site->nodes, node->name, (size_t)(node - config->nodes.items));
    deal_lines(&forming);
    if (forming.general.count * (site->files.slurm.count + forming.gres.wheres.count) >
        PAIRINGS_MAX)
        return error_set(err, E2BIG,
                         "gres.conf has %zu lines for every node, which is too many to check; "
                         "start them with NodeName=",
                         forming.general.count);
    vec_each (node, &config->nodes) {
        int64_t place = find_group(&forming, node, &forming.named[node - config->nodes.items]);
        struct group *group = &site->groups.items[place];

        *vec_push(&site->group_of) = place;
        strv_add(&group->names, node->name);
        group->is_here |= node == site->here;
        site->gpus += MIN(gres_total(&node->gres, "gpu"), INT64_MAX - site->gpus);
    }
    vec_each (group, &site->groups)
        count_readers(group);
    return 0;
}

struct group *group_of(const struct site *site, const struct node_config *node)
{
    return &site->groups.items[site->group_of.items[node - site->config.nodes.items]];
}

const struct group *group_with(const struct site *site, const char *name)
{
    vec_each (group, &site->groups)
        if (gres_total(&group->node->gres, name))
            return group;
    return NULL;
}

const struct pair *group_pair(const struct group *group, const char *key)
{
    return statement_find(group->statement, key) ?: group->statement->items;
}

bool group_detects(const struct group *group)
{
    return group->autodetect > AUTODETECT_OFF;
}

enum gpu_vendor group_vendor(const struct group *group)
{
    enum gpu_vendor vendor = GPU_UNKNOWN_VENDOR;

    if (group->autodetect == AUTODETECT_NVML || group->autodetect == AUTODETECT_NVIDIA)
        return GPU_NVIDIA;
    if (group->autodetect == AUTODETECT_RSMI)
        return GPU_AMD;
    if (group->autodetect == AUTODETECT_ONEAPI)
        return GPU_INTEL;
    vec_each (line, &group->lines) {
        vec_each (path, &(*line)->gres->files) {
            if (!str_after(*path, "/dev/nvidia"))
                return GPU_UNKNOWN_VENDOR;
            vendor = GPU_NVIDIA;
        }
    }
    return vendor;
}

char *names_in_brief(const struct strv *names)
{
    AUTO_FREE char *list = hostlist_compress(names);

    if (names->count == 1 || strlen(list) <= BRIEF_MAX_BYTES)
        return TAKE(list);
    return str_format("%s and %zu more", names->items[0], names->count - 1);
}

int64_t gres_total(const struct gres_specs *specs, const char *name)
{
    int64_t total = 0;

    vec_each (spec, specs)
        if (str_equal(spec->name, name))
            total += MIN(spec->count, INT64_MAX - total);
    return total;
}

int64_t gpus_of_type(const struct gres_specs *gpus, const char *type)
{
    int64_t count = 0;

    vec_each (spec, gpus)
        if (str_equal(spec->name, "gpu") && (!type || word_is(spec->type, type)))
            count += MIN(spec->count, INT64_MAX - count);
    return count;
}
