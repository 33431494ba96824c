#include "cli/output/limits.h"

#include "base/str.h"
#include "cli/output/times.h"
#include "model/units.h"

/* It has to be exact, since a dump is read back. */
static char *amount_of(const struct limit *limit)
{
    bool is_size = limit_measure(limit->kind) == MEASURE_TRES && limit->value;

    if (limit_measure(limit->kind) == MEASURE_WALL_MINUTES)
        return times_format_clock(limit->value * 60);
    if (is_size && str_equal(limit->tres, "mem"))
        return units_format_mib(limit->value);
    if (is_size && str_equal(limit->tres, "gres/gpumem") && limit->value % (1 << 20) == 0)
        return units_format_mib(limit->value >> 20);
    return str_of_int(limit->value);
}

static int compare_items(const void *a, const void *b)
{
    const char *left = *(char *const *)a, *right = *(char *const *)b;
    size_t left_length = strcspn(left, "="), right_length = strcspn(right, "=");

    return strncmp(left, right, MIN(left_length, right_length))
               ?: COMPARE(left_length, right_length);
}

char *limits_format(const struct limits *limits, enum limit_kind kind, const char *tres)
{
    const struct limit *single = limits_find(limits, kind, tres);
    AUTO(strv) items = {0};

    if (single || tres)
        return single ? amount_of(single) : NULL;
    vec_each (limit, limits) {
        AUTO_FREE char *amount = amount_of(limit);

        if (limit->kind == kind)
            strv_addf(&items, "%s=%s", limit->tres, amount);
    }
    vec_sort(&items, compare_items);
    return items.count ? strv_join(&items, ",") : NULL;
}
