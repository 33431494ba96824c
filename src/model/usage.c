#include "model/usage.h"

// clang-format off
SCHEMA(extreme,
    FIELD(extreme, value),
    FIELD(extreme, node),
    FIELD(extreme, task));

SCHEMA(measure,
    FIELD(measure, total),
    RECORD_FIELD(measure, most, extreme),
    RECORD_FIELD(measure, least, extreme));

SCHEMA(usage,
    FIELD(usage, user_cpu_ms),
    FIELD(usage, system_cpu_ms),
    FIELD(usage, tasks),
    LIST_FIELD(usage, measures, measure),
    FIELD(usage, has_gpus));
// clang-format on

const struct measure *usage_measure(const struct usage *usage, enum gauge gauge)
{
    static const struct measure nothing;

    return gauge < usage->measures.count ? &usage->measures.items[gauge] : &nothing;
}

/* A tie goes to the lower rank, so that the order in which nodes report does not show. */
static void keep(struct extreme *extreme, const struct extreme *other, bool is_beyond)
{
    if (is_beyond || (other->value == extreme->value && other->task < extreme->task))
        *extreme = *other;
}

void usage_add(struct usage *usage, const struct usage *more)
{
    usage->user_cpu_ms += more->user_cpu_ms;
    usage->system_cpu_ms += more->system_cpu_ms;
    for (enum gauge gauge = 0; more->tasks && gauge < GAUGE_COUNT; gauge++) {
        const struct measure *other = usage_measure(more, gauge);

        if (gauge == usage->measures.count) {
            *vec_push(&usage->measures) = *other;
            continue;
        }

        struct measure *measure = &usage->measures.items[gauge];
        measure->total += other->total;
        keep(&measure->most, &other->most, other->most.value > measure->most.value);
        keep(&measure->least, &other->least, other->least.value < measure->least.value);
    }
    usage->has_gpus |= more->has_gpus;
    usage->tasks += more->tasks;
}
