#include "sched/explain.h"

#include <inttypes.h>

#include "base/str.h"

static char *describe_asked(const struct shortfall *shortfall)
{
    int64_t amount = shortfall->asked;
    AUTO_FREE char *type =
        shortfall->type ? str_format(" of type %s", shortfall->type) : str_copy("");

    switch (shortfall->resource) {
    case RESOURCE_MEMORY:
        return str_format("%" PRId64 " MiB of memory", amount);
    case RESOURCE_CPUS:
        return str_format("%" PRId64 " CPU%s", amount, str_plural(amount));
    case RESOURCE_GPUS:
        return str_format("%" PRId64 " GPU%s%s", amount, str_plural(amount), type);
    default:
        return str_format("%" PRId64 " %s%s", amount, shortfall->gres, type);
    }
}

char *explain_advice(const struct shortfall *shortfall, const struct inventory *inventory)
{
    AUTO(strv) types = {0};

    if (shortfall->resource != RESOURCE_GPUS)
        return str_copy("");
    vec_each (gpu, &inventory->gpus)
        if (gpu->type && !strv_contains(&types, gpu->type))
            strv_add(&types, gpu->type);
    if (shortfall->type && !shortfall->available && types.count) {
        AUTO_FREE char *list = strv_join(&types, ", ");

        return str_format("; its GPUs are of type %s", list);
    }
    if (inventory->left_out.count)
        return str_copy("; `scontrol show node` says why others are left out");
    return str_copy(inventory->gpus.count ? "" : "; `berth gpus` says why");
}

char *explain_shortfall(const struct shortfall *shortfall, const char *owner)
{
    AUTO_FREE char *asked = describe_asked(shortfall);
    AUTO_FREE char *available =
        shortfall->available ? str_format("%" PRId64, shortfall->available) : str_copy("none");

    return str_format("asks for %s, but %s has %s", asked, owner, available);
}
