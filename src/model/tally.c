#include "model/tally.h"

#include "base/str.h"
#include "model/shape.h"

// clang-format off
SCHEMA(tally,
    FIELD(tally, name),
    FIELD(tally, count));
// clang-format on

bool tally_name_is_known(const char *name)
{
    const char *gres = str_after(name, "gres/");

    return gres ? *gres != '\0'
                : str_equal(name, "cpu") || str_equal(name, "mem") || str_equal(name, "node") ||
                      str_equal(name, "billing");
}

static struct tally *find(const struct tallies *tallies, const char *name)
{
    vec_each (tally, tallies)
        if (tally->name && strcasecmp(tally->name, name) == 0)
            return tally;
    return NULL;
}

int64_t tallies_get(const struct tallies *tallies, const char *name)
{
    const struct tally *tally = find(tallies, name);

    return tally ? tally->count : 0;
}

void tallies_add(struct tallies *tallies, const char *name, int64_t count)
{
    struct tally *tally = find(tallies, name);

    if (!tally && count)
        *vec_push(tallies) = (struct tally){str_copy(name), count};
    else if (tally && __builtin_add_overflow(tally->count, count, &tally->count))
        tally->count = INT64_MAX;
}

void tallies_add_all(struct tallies *tallies, const struct tallies *more, int64_t times)
{
    vec_each (tally, more)
        tallies_add(tallies, tally->name, tally->count * times);
}

void tallies_done(struct tallies *tallies)
{
    vec_each (tally, tallies)
        tally_done(tally);
    vec_free(tallies);
}

void tallies_add_gres(struct tallies *tallies, const char *name, const char *type, int64_t count)
{
    AUTO_FREE char *plain = str_format("gres/%s", name);
    AUTO_FREE char *typed = type ? str_format("%s:%s", plain, type) : NULL;

    tallies_add(tallies, plain, count);
    if (typed)
        tallies_add(tallies, typed, count);
}

struct tallies tallies_of_grants(const struct grants *grants)
{
    struct tallies tallies = {0};

    tallies_add(&tallies, "cpu", grants_cpus(grants));
    tallies_add(&tallies, "node", (int64_t)grants->count);
    vec_each (grant, grants) {
        tallies_add(&tallies, "mem", grant->mem_mib);
        vec_each (gpu, &grant->gpus)
            tallies_add_gres(&tallies, "gpu", gpu->type, 1);
        if (grant_share(grant))
            tallies_add_gres(&tallies, share_names[grant_share(grant)->kind], NULL,
                             grant_share(grant)->count);
        vec_each (gres, &grant->gres)
            tallies_add_gres(&tallies, gres->name, gres->type, gres->count);
    }
    return tallies;
}

struct tallies tallies_of_demand(const struct demand *demand)
{
    struct totals totals = shape_totals(demand);
    AUTO(gpu_asks) gpus = shape_total_gpus(demand);
    AUTO(gres_specs) others = {0};
    struct tallies tallies = {0};

    tallies_add(&tallies, "cpu", totals.cpus);
    tallies_add(&tallies, "node", totals.nodes);
    tallies_add(&tallies, "mem", MAX(totals.mem_mib, 0));
    vec_each (ask, &gpus)
        tallies_add_gres(&tallies, "gpu", ask->type, ask->count);
    gres_asks_parse(&others, demand, NULL);
    vec_each (ask, &others) {
        enum share_kind kind = gres_share_kind(ask->name);

        if (kind && gpus.count)
            continue; /* it is the size of whole GPUs */
        if (kind)
            tallies_add_gres(&tallies, "gpu", ask->type, totals.nodes);
        tallies_add_gres(&tallies, ask->name, kind ? NULL : ask->type,
                         MIN(ask->count, INT64_MAX / NODES_MAX) * totals.nodes);
    }
    return tallies;
}
