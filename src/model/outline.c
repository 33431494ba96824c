#include "model/outline.h"

#include <errno.h>

#include "base/str.h"
#include "model/hostlist.h"

static bool is_alike(const struct grant *a, const struct grant *b)
{
    return a->tasks == b->tasks && a->mem_mib == b->mem_mib && bitmap_equal(&a->cpus, &b->cpus);
}

static struct grant bare_copy(const struct grant *grant, char *node)
{
    return grant_copy(&(struct grant){node, grant->tasks, grant->cpus, .mem_mib = grant->mem_mib});
}

struct grants outline_fold(const struct grants *grants)
{
    struct grants outline = {0};

    for (size_t first = 0, end; grants->count > 1 && first < grants->count; first = end) {
        struct grant *run = &grants->items[first];

        for (end = first + 1; end < grants->count && is_alike(run, &grants->items[end]);)
            end++;

        AUTO_FREE char *nodes = grants_nodelist(&(struct grants){run, end - first});
        *vec_push(&outline) = bare_copy(run, nodes);
    }
    return outline;
}

struct grants outline_with(const struct grants *outline, const struct grant *own)
{
    struct grants grants = {0};

    *vec_push(&grants) = grant_copy(own);
    vec_each (run, outline)
        *vec_push(&grants) = grant_copy(run);
    return grants;
}

int outline_unfold(struct grants *grants, struct error *err)
{
    const struct grant *own = grants->items;
    AUTO(grants) all = {0};

    if (grants->count < 2)
        return 0;
    for (const struct grant *run = own + 1; run < own + grants->count; run++) {
        AUTO(strv) names = {0};

        if (hostlist_expand(&names, run->node ?: "", err) < 0)
            return -1;
        if (all.count + names.count > NODES_MAX)
            return error_set(err, E2BIG, "a launch has more than %d nodes", NODES_MAX);
        vec_each (name, &names)
            *vec_push(&all) = str_equal(*name, own->node) ? grant_copy(own) : bare_copy(run, *name);
    }
    grants_done(grants);
    *grants = TAKE(all);
    return 0;
}
