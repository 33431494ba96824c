#include "gpu/order.h"

#include "gpu/pci.h"

static bool belongs_before(const struct gpu *gpu, const struct gpu *other)
{
    return gpu->pci && other->pci && pci_compare(gpu->pci, other->pci) < 0;
}

/* Inserts it without its links, at `from` or later, and returns its index. */
static size_t insert(struct gpu_list *gpus, const struct gpu *gpu, size_t from)
{
    size_t at = from;

    while (at < gpus->count && !belongs_before(gpu, &gpus->items[at]))
        at++;
    vec_each (other, gpus)
        if (other->links.count && at <= other->links.count)
            *vec_insert(&other->links, at) = 0;
    *vec_insert(gpus, at) = gpu_copy(gpu);
    ints_done(&gpus->items[at].links);
    return at;
}

void order_merge(struct gpu_list *gpus, const struct gpu_list *more)
{
    AUTO(ints) places = {0};
    size_t from = 0;

    vec_each (gpu, more) {
        from = insert(gpus, gpu, from);
        *vec_push(&places) = (int64_t)from++;
    }
    for (size_t i = 0; i < places.count; i++) {
        const struct ints *old = &more->items[i].links;
        struct ints *links = &gpus->items[places.items[i]].links;

        while (old->count && links->count < gpus->count)
            *vec_push(links) = 0;
        for (size_t peer = 0; peer < MIN(old->count, places.count); peer++)
            links->items[places.items[peer]] = old->items[peer];
    }
}

void order_remove(struct gpu_list *gpus, size_t index)
{
    gpu_done(&gpus->items[index]);
    vec_remove(gpus, index);
    vec_each (gpu, gpus)
        if (index < gpu->links.count)
            vec_remove(&gpu->links, index);
}
