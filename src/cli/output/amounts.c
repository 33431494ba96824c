#include "cli/output/amounts.h"

#include <inttypes.h>

#include "base/buf.h"
#include "base/str.h"
#include "cli/output/sizes.h"
#include "model/gres.h"

static int64_t capped_sum(int64_t a, int64_t b)
{
    int64_t sum;

    return __builtin_add_overflow(a, b, &sum) ? INT64_MAX : sum;
}

struct amount *amounts_add(struct amounts *amounts, const char *name, const char *type,
                           int64_t count)
{
    vec_each (amount, amounts) {
        if (str_equal(amount->name, name) && str_equal(amount->type, type)) {
            amount->count = capped_sum(amount->count, count);
            return amount;
        }
    }

    struct amount *amount = vec_push(amounts);
    *amount = (struct amount){str_copy(name), str_copy(type), count};
    return amount;
}

static void add_sockets(struct amount *amount, const struct inventory *inventory,
                        const struct gpu *gpu)
{
    bitmap_each (cpu, &gpu->cpus)
        if (cpu < inventory->cpus)
            bitmap_set(&amount->sockets, (int)(cpu * inventory->sockets / inventory->cpus));
}

/* A broken GPU often has no type either, and beside typed ones "gpu:0" would only puzzle. */
static void add_offered_gpus(struct amounts *amounts, const struct inventory *inventory)
{
    bool any_typed = false;

    vec_each (gpu, &inventory->gpus)
        any_typed |= gpu->type != NULL;
    vec_each (gpu, &inventory->gpus) {
        if (!gpu->problem)
            add_sockets(amounts_add(amounts, "gpu", gpu->type, 1), inventory, gpu);
        else if (gpu->type || !any_typed)
            amounts_add(amounts, "gpu", gpu->type, 0);
    }
}

void amounts_add_offered(struct amounts *amounts, const struct inventory *inventory)
{
    add_offered_gpus(amounts, inventory);
    vec_each (item, &inventory->gres) {
        struct amount *amount =
            amounts_add(amounts, item->name, item->type, item->problem ? 0 : item->count);

        amount->no_consume = item->no_consume;
        vec_each (gpu, &inventory->gpus)
            if (!item->problem && gpu->file && device_files_find(&item->files, gpu->file))
                add_sockets(amount, inventory, gpu);
    }
}

static void add_gpu_at(struct amounts *amounts, const struct gpu_list *gpus, int index)
{
    if (index >= 0 && (size_t)index < gpus->count)
        bitmap_set(&amounts_add(amounts, "gpu", gpus->items[index].type, 1)->indexes, index);
}

static void add_granted_gpu(struct amounts *amounts, const struct granted_gpu *gpu,
                            const struct gpu_list *gpus)
{
    const struct share *share = &gpu->share;
    struct amount *amount =
        share->kind ? amounts_add(amounts, share_names[share->kind],
                                  share->kind == SHARE_GPUMEM ? NULL : gpu->type, share->count)
                    : amounts_add(amounts, "gpu", gpu->type, 1);
    int index = gpus ? grant_find_gpu(gpu, gpus) : -1;

    if (index >= 0)
        bitmap_set(&amount->indexes, index);
}

void amounts_add_used(struct amounts *amounts, const struct node_status *status)
{
    const struct inventory *inventory = &status->node.inventory;

    bitmap_each (index, &status->used_gpus)
        add_gpu_at(amounts, &inventory->gpus, index);
    vec_each (share, &status->shares)
        add_granted_gpu(amounts, share, &inventory->gpus);
    for (size_t i = 0; i < MIN(inventory->gres.count, status->used_gres.count); i++)
        if (status->used_gres.items[i])
            amounts_add(amounts, inventory->gres.items[i].name, inventory->gres.items[i].type,
                        status->used_gres.items[i]);
}

void amounts_add_drained(struct amounts *amounts, const struct node_status *status)
{
    const struct gpu_list *gpus = &status->node.inventory.gpus;

    vec_each (drain, &status->verdict.drained_gpus)
        add_gpu_at(amounts, gpus, grant_find_gpu(&drain->gpu, gpus));
}

void amounts_add_granted(struct amounts *amounts, const struct grant *grant,
                         const struct gpu_list *gpus)
{
    vec_each (gpu, &grant->gpus)
        add_granted_gpu(amounts, gpu, gpus);
    vec_each (gres, &grant->gres)
        amounts_add(amounts, gres->name, gres->type, gres->count);
}

int64_t amounts_total(const struct amounts *amounts, const char *name)
{
    int64_t total = 0;

    vec_each (amount, amounts)
        if (str_equal(amount->name, name))
            total = capped_sum(total, amount->count);
    return total;
}

static void add_count(struct buf *text, int64_t count)
{
    int power = 0;

    for (; count && count % 1024 == 0 && SIZE_UNITS[power]; power++)
        count /= 1024;
    buf_printf(text, ":%" PRId64, count);
    if (power)
        buf_add_char(text, SIZE_UNITS[power - 1]);
}

static void add_detail(struct buf *text, const struct amount *amount, enum amount_detail detail)
{
    AUTO_FREE char *list =
        bitmap_format(detail == DETAIL_SOCKETS ? &amount->sockets : &amount->indexes);

    if (detail == DETAIL_SOCKETS && *list)
        buf_printf(text, "(S:%s)", list);
    if (detail == DETAIL_INDEXES && gres_is_of_gpus(amount->name))
        buf_printf(text, "(IDX:%s)", *list ? list : "N/A");
}

char *amounts_format(const struct amounts *amounts, enum amount_detail detail)
{
    struct buf text = {0};

    vec_each (amount, amounts) {
        buf_separate(&text, ",");
        buf_add_str(&text, amount->name);
        if (amount->type)
            buf_printf(&text, ":%s", amount->type);
        if (amount->no_consume)
            buf_add_str(&text, ":no_consume");
        add_count(&text, amount->count);
        add_detail(&text, amount, detail);
    }
    return text.data;
}

void amounts_done(struct amounts *amounts)
{
    vec_each (amount, amounts) {
        free(amount->name);
        free(amount->type);
        bitmap_done(&amount->sockets);
        bitmap_done(&amount->indexes);
    }
    vec_free(amounts);
}
