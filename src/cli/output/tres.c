#include "cli/output/tres.h"

#include <inttypes.h>
#include <string.h>

#include "base/buf.h"
#include "base/str.h"

struct tres tres_of_demand(const struct demand *demand)
{
    struct tres tres = {
        .cpus = demand_cpus(demand),
        .mem_mib = MAX(demand_mem_mib(demand), 0),
        .nodes = MAX(demand->nodes, 1),
        .billing = demand_cpus(demand),
    };

    /* The controller has parsed the same text, or there would be no job. */
    gpu_asks_parse(&tres.gpus, demand, NULL);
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

    vec_each (gpu, &grant->gpus)
        tres_add_gpu(&tres, gpu->type);
    return tres;
}

void tres_add_gpu(struct tres *tres, const char *type)
{
    vec_each (known, &tres->gpus) {
        if (str_equal(known->type, type)) {
            known->count++;
            return;
        }
    }
    *vec_push(&tres->gpus) = (struct gpu_ask){str_copy(type), 1};
}

void tres_add_node(struct tres *tres, const struct node *node)
{
    tres->cpus += node->inventory.cpus;
    tres->billing += node->inventory.cpus;
    tres->mem_mib += node->inventory.mem_mib;
    vec_each (gpu, &node->inventory.gpus)
        if (!gpu->problem)
            tres_add_gpu(tres, gpu->type);
}

void tres_done(struct tres *tres)
{
    gpu_asks_done(&tres->gpus);
}

static void add_count(struct strv *items, const char *name, int64_t count)
{
    if (count)
        strv_addf(items, "%s=%" PRId64, name, count);
}

static struct strv items_of(const struct tres *tres, struct size_style style)
{
    AUTO_FREE char *mem = sizes_format(tres->mem_mib, 'M', style);
    struct strv items = {0};

    add_count(&items, "cpu", tres->cpus);
    if (tres->mem_mib || tres->with_no_mem)
        strv_addf(&items, "mem=%s", mem);
    add_count(&items, "node", tres->nodes);
    add_count(&items, "billing", tres->billing);
    add_count(&items, "gres/gpu", gpu_asks_total(&tres->gpus));
    vec_each (gpus, &tres->gpus)
        if (gpus->type)
            strv_addf(&items, "gres/gpu:%s=%" PRId64, gpus->type, gpus->count);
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
