#include "sched/explain.h"

#include <inttypes.h>

#include "base/str.h"
#include "model/units.h"

static bool is_gpu_memory(const struct shortfall *shortfall)
{
    return gres_share_kind(shortfall->gres) == SHARE_GPUMEM;
}

static char *describe_gpus(const struct shortfall *shortfall, const char *type)
{
    int64_t amount = shortfall->asked;
    AUTO_FREE char *memory = units_format_mib(shortfall->gpu_mem_mib);

    if (is_gpu_memory(shortfall))
        return str_format("%" PRId64 " MiB of one GPU%s", amount >> 20, type);
    if (shortfall->gres)
        return str_format("%" PRId64 " %s of one GPU%s", amount, shortfall->gres, type);
    if (shortfall->gpu_mem_mib)
        return str_format("%" PRId64 " GPU%s%s with %s of memory", amount, str_plural(amount), type,
                          memory);
    return str_format("%" PRId64 " GPU%s%s", amount, str_plural(amount), type);
}

static char *describe_available(const struct shortfall *shortfall)
{
    if (!shortfall->available)
        return str_copy("none");
    if (is_gpu_memory(shortfall))
        return str_format("%" PRId64 " MiB on one at most", shortfall->available >> 20);
    return str_format("%" PRId64 "%s", shortfall->available,
                      gres_share_kind(shortfall->gres) ? " on one at most" : "");
}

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
        return describe_gpus(shortfall, type);
    case RESOURCE_TASKS:
        return str_format("%" PRId64 " task%s", amount, str_plural(amount));
    case RESOURCE_NODES:
        return str_format("%" PRId64 " node%s", amount, str_plural(amount));
    default:
        return str_format("%" PRId64 " %s%s", amount, shortfall->gres, type);
    }
}

char *explain_advice(const struct shortfall *shortfall, const struct inventory *inventory)
{
    AUTO(strv) types = {0};
    int64_t most_mib = 0;

    if (shortfall->resource != RESOURCE_GPUS)
        return str_copy("");
    vec_each (gpu, &inventory->gpus) {
        if (gpu->type && !strv_contains(&types, gpu->type))
            strv_add(&types, gpu->type);
        most_mib = MAX(most_mib, gpu->mem_mib);
    }
    if (inventory->gpus.count && !most_mib && (shortfall->gpu_mem_mib || is_gpu_memory(shortfall)))
        return str_copy("; its GPUs' memory is not known, which takes AutoDetect= in gres.conf");
    if (most_mib && shortfall->gpu_mem_mib > most_mib)
        return str_format("; its largest has %" PRId64 " MiB", most_mib);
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
    AUTO_FREE char *available = describe_available(shortfall);

    return str_format("asks for %s, but %s has %s%s%s", asked, owner,
                      shortfall->resource == RESOURCE_TASKS ? "room for " : "", available,
                      shortfall->resource == RESOURCE_NODES ? " that would do" : "");
}

char *explain_lack(const struct shortfall *shortfall, const char *how)
{
    AUTO_FREE char *asked = describe_asked(shortfall);
    int64_t there = MAX(shortfall->available, 0);

    if (!there)
        return str_format("the job needs %s, and none is %s", asked, how);
    return str_format("the job needs %s, and %" PRId64 " %s %s, so it lacks %" PRId64, asked, there,
                      there == 1 ? "is" : "are", how, shortfall->asked - there);
}

char *explain_duration(int64_t ms)
{
    static const struct {
        const char *name;
        int64_t s;
    } units[] = {{"day", 86400}, {"hour", 3600}, {"minute", 60}, {"second", 1}};
    int64_t s = ms < 59500 ? (MAX(ms, 0) + 500) / 1000 : (ms + 30000) / 60000 * 60;
    size_t at = 0;

    while (at + 1 < COUNT_OF(units) && s < units[at].s)
        at++;

    int64_t whole = s / units[at].s, rest = at < 2 ? s % units[at].s / units[at + 1].s : 0;
    if (!rest)
        return str_format("%" PRId64 " %s%s", whole, units[at].name, str_plural(whole));
    return str_format("%" PRId64 " %s%s %" PRId64 " %s%s", whole, units[at].name, str_plural(whole),
                      rest, units[at + 1].name, str_plural(rest));
}
