#include "cli/output/tres.h"

#include <inttypes.h>
#include <string.h>

#include "base/buf.h"
#include "base/str.h"
#include "model/gres.h"

struct tres tres_of_demand(const struct demand *demand)
{
    struct tres tres = {
        .cpus = demand_cpus(demand),
        .mem_mib = MAX(demand_mem_mib(demand), 0),
        .nodes = MAX(demand->nodes, 1),
        .billing = demand_cpus(demand),
    };
    AUTO(gpu_asks) gpus = {0};
    AUTO(gres_specs) others = {0};

    /* The controller has parsed the same text, or there would be no job. */
    gpu_asks_parse(&gpus, demand, NULL);
    gres_asks_parse(&others, demand, NULL);
    vec_each (ask, &gpus)
        amounts_add(&tres.gres, "gpu", ask->type, ask->count);
    vec_each (ask, &others)
        amounts_add(&tres.gres, ask->name, ask->type, ask->count);
    return tres;
}

struct tres tres_of_grant(const struct grant *grant)
{
    struct tres tres = {
        .cpus = bitmap_count(&grant->cpus),
        .mem_mib = grant->mem_mib,
        .nodes = grant->node != NULL,
        .billing = bitmap_count(&grant->cpus),
    };

    amounts_add_granted(&tres.gres, grant, NULL);
    return tres;
}

void tres_add_node(struct tres *tres, const struct node *node)
{
    tres->cpus += node->inventory.cpus;
    tres->billing += node->inventory.cpus;
    tres->mem_mib += node->inventory.mem_mib;
    amounts_add_offered(&tres->gres, &node->inventory);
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

static int compare_items(const void *a, const void *b)
{
    return strcmp(*(char *const *)a, *(char *const *)b);
}

char *tres_format_sorted(const struct tres *tres, struct size_style style)
{
    AUTO(strv) items = items_of(tres, style);

    if (items.count)
        qsort(items.items, items.count, sizeof *items.items, compare_items);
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

char *tres_per_job(const struct demand *demand)
{
    struct buf text = {0};

    add_requests(&text, "gres/gpu:", demand->gpus);
    return text.data;
}
