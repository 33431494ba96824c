#include "cli/output/tres.h"

#include <inttypes.h>
#include <string.h>

#include "base/buf.h"
#include "base/str.h"
#include "model/shape.h"
#include "model/units.h"

struct tres tres_of_demand(const struct demand *demand)
{
    struct totals totals = shape_totals(demand);
    struct tres tres = {
        .cpus = totals.cpus,
        .mem_mib = MAX(totals.mem_mib, 0),
        .nodes = totals.nodes,
        .billing = totals.cpus,
    };
    AUTO(gpu_asks) gpus = shape_total_gpus(demand);
    AUTO(gres_specs) others = {0};

    /* The controller has parsed the same text, or there would be no job. */
    gres_asks_parse(&others, demand, NULL);
    vec_each (ask, &gpus)
        amounts_add(&tres.gres, "gpu", ask->type, ask->count);
    vec_each (ask, &others)
        amounts_add(&tres.gres, ask->name, ask->type, ask->count * totals.nodes);
    return tres;
}

struct tres tres_of_grants(const struct grants *grants)
{
    int64_t cpus = grants_cpus(grants);
    struct tres tres = {.cpus = cpus, .nodes = (int64_t)grants->count, .billing = cpus};

    vec_each (grant, grants) {
        tres.mem_mib += grant->mem_mib;
        amounts_add_granted(&tres.gres, grant, NULL);
    }
    return tres;
}

void tres_add_node(struct tres *tres, const struct node *node)
{
    tres->cpus += node->inventory.cpus;
    tres->billing += node->inventory.cpus;
    tres->mem_mib += node->inventory.mem_mib;
    amounts_add_offered(&tres->gres, &node->inventory);
}

struct tallies tres_of_cluster(const struct cluster_status *cluster)
{
    AUTO(tres) all = {0};
    struct tallies tallies = {0};

    vec_each (status, &cluster->nodes)
        tres_add_node(&all, &status->node);
    tallies_add(&tallies, "cpu", all.cpus);
    tallies_add(&tallies, "mem", all.mem_mib);
    tallies_add(&tallies, "node", (int64_t)cluster->nodes.count);
    tallies_add(&tallies, "billing", all.billing);
    vec_each (amount, &all.gres)
        tallies_add_gres(&tallies, amount->name, amount->type, amount->count);
    return tallies;
}

struct strv tres_names(const struct cluster_status *cluster)
{
    AUTO(tallies) all = tres_of_cluster(cluster);
    struct strv names = {0};

    strv_split(&names, "cpu mem node billing gres/gpu", " ");
    vec_each (tally, &all)
        if (!strv_contains(&names, tally->name))
            strv_add(&names, tally->name);
    if (tallies_get(&all, "gres/gpu") && !strv_contains(&names, "gres/gpumem"))
        strv_add(&names, "gres/gpumem");
    return names;
}

void tres_done(struct tres *tres)
{
    amounts_done(&tres->gres);
}

static void add_count(struct strv *items, const char *name, int64_t count)
{
    if (count)
        strv_addf(items, "%s=%" PRId64, name, count);
}

/* The total of one name, and then each of its types. */
static void add_gres(struct strv *items, const struct amounts *gres, const char *name)
{
    if (gres_share_kind(name) == SHARE_GPUMEM) {
        AUTO_FREE char *size = units_format_mib(amounts_total(gres, name) >> 20);

        strv_addf(items, "gres/%s=%s", name, size);
        return;
    }
    strv_addf(items, "gres/%s=%" PRId64, name, amounts_total(gres, name));
    vec_each (amount, gres)
        if (amount->type && str_equal(amount->name, name))
            strv_addf(items, "gres/%s:%s=%" PRId64, name, amount->type, amount->count);
}

static struct strv items_of(const struct tres *tres, struct size_style style)
{
    AUTO_FREE char *mem = sizes_format(tres->mem_mib, 'M', style);
    AUTO(strv) names = {0};
    struct strv items = {0};

    add_count(&items, "cpu", tres->cpus);
    if (tres->mem_mib || tres->with_no_mem)
        strv_addf(&items, "mem=%s", mem);
    add_count(&items, "node", tres->nodes);
    add_count(&items, "billing", tres->billing);
    vec_each (amount, &tres->gres)
        if (!strv_contains(&names, amount->name))
            strv_add(&names, amount->name);
    vec_each (name, &names)
        add_gres(&items, &tres->gres, *name);
    return items;
}

char *tres_format(const struct tres *tres, struct size_style style)
{
    AUTO(strv) items = items_of(tres, style);

    return strv_join(&items, ",");
}

char *tres_format_sorted(const struct tres *tres, struct size_style style)
{
    AUTO(strv) items = items_of(tres, style);

    strv_sort(&items);
    return strv_join(&items, ",");
}

static void add_requests(struct buf *text, const char *prefix, const char *list)
{
    AUTO(strv) items = {0};

    strv_split(&items, list ?: "", ",");
    vec_each (item, &items) {
        buf_separate(text, ",");
        buf_add_str(text, prefix);
        buf_add_str(text, str_after(*item, "gres/") ?: str_after(*item, "gres:") ?: *item);
    }
}

char *tres_per_node(const struct demand *demand)
{
    struct buf text = {0};

    add_requests(&text, "gres/gpu:", demand->gpus_per_node);
    if (demand->gres && strcasecmp(demand->gres, "none") != 0)
        add_requests(&text, "gres/", demand->gres);
    return text.data;
}

char *tres_of_gpu_option(const char *value)
{
    struct buf text = {0};

    add_requests(&text, "gres/gpu:", value);
    return text.data;
}
