#include "cli/output/usage_cells.h"

#include <inttypes.h>

#include "base/buf.h"
#include "base/str.h"
#include "cli/output/times.h"

enum part {
    PART_TOTAL,
    PART_AVERAGE,
    PART_MOST,
    PART_MOST_NODE,
    PART_MOST_TASK,
    PART_LEAST,
    PART_LEAST_NODE,
    PART_LEAST_TASK,
};

/* Beside the gauges: Slurm's two lists of several. */
enum {
    GAUGE_TRES_IN = GAUGE_COUNT,
    GAUGE_TRES_OUT,
};

static const struct {
    int list;
    const char *name;
    enum gauge gauge;
} tres_items[] = {
    {GAUGE_TRES_IN, "cpu", GAUGE_CPU_MS},
    {GAUGE_TRES_IN, "energy", GAUGE_GPU_MILLIJOULES},
    {GAUGE_TRES_IN, "fs/disk", GAUGE_READ_BYTES},
    {GAUGE_TRES_IN, "gres/gpumem", GAUGE_GPU_MEM_KIB},
    {GAUGE_TRES_IN, "gres/gpuutil", GAUGE_GPU_UTIL},
    {GAUGE_TRES_IN, "mem", GAUGE_RSS_KIB},
    {GAUGE_TRES_IN, "pages", GAUGE_PAGES},
    {GAUGE_TRES_IN, "vmem", GAUGE_VM_KIB},
    {GAUGE_TRES_OUT, "fs/disk", GAUGE_WRITTEN_BYTES},
};

static char *decimal(int64_t number)
{
    return str_format("%" PRId64, number);
}

/* With no unit it is bytes. */
static char *format_bytes(int64_t bytes, struct size_style style)
{
    if (!style.unit && (style.as_is || bytes % 1024))
        return decimal(bytes);
    return sizes_format(bytes / 1024, 'K', style);
}

static char *format_value(const struct row *row, enum gauge gauge, int64_t value)
{
    switch (gauge) {
    case GAUGE_CPU_MS:
        return times_format_clock(value / 1000);
    case GAUGE_RSS_KIB:
    case GAUGE_VM_KIB:
    case GAUGE_GPU_MEM_KIB:
        return format_bytes(MIN(value, INT64_MAX / 1024) * 1024, row->view->sizes);
    case GAUGE_GPU_UTIL:
        return decimal((value + 50) / 100);
    case GAUGE_GPU_MILLIJOULES:
        return decimal(value / 1000);
    case GAUGE_PAGES:
        return decimal(value);
    default:
        return format_bytes(value, row->view->sizes);
    }
}

static char *format_part(const struct row *row, enum part part, enum gauge gauge)
{
    const struct step *step = row->step;
    const struct measure *measure = usage_measure(&step->end.usage, gauge);
    const struct extreme *extreme = part < PART_LEAST ? &measure->most : &measure->least;

    switch (part) {
    case PART_TOTAL:
        return format_value(row, gauge, measure->total);
    case PART_AVERAGE:
        return format_value(row, gauge, measure->total / step->end.usage.tasks);
    case PART_MOST:
    case PART_LEAST:
        return format_value(row, gauge, extreme->value);
    case PART_MOST_TASK:
    case PART_LEAST_TASK:
        return decimal(extreme->task);
    default:
        return str_copy((size_t)extreme->node < step->grants.count
                            ? step->grants.items[extreme->node].node
                            : "");
    }
}

static char *format_cell(const struct row *row, enum part part, int of)
{
    struct buf list = {0};

    if (!row->step || row->step->end.usage.tasks <= 0)
        return NULL;
    if (of < GAUGE_COUNT)
        return format_part(row, part, (enum gauge)of);
    for (size_t i = 0; i < COUNT_OF(tres_items); i++) {
        if (tres_items[i].list == of &&
            (tres_items[i].gauge < GAUGE_GPU_UTIL || row->step->end.usage.has_gpus)) {
            AUTO_FREE char *value = format_part(row, part, tres_items[i].gauge);

            buf_separate(&list, ",");
            buf_printf(&list, "%s=%s", tres_items[i].name, value);
        }
    }
    return buf_take(&list);
}

/* -1 if it was not measured. */
static int64_t joules_of(const struct row *row)
{
    AUTO(rows) steps = row->step ? (struct rows){0} : rows_of_steps(row);
    int64_t millijoules = -1;

    if (row->step)
        *vec_push(&steps) = *row;
    vec_each (each, &steps)
        if (each->step->end.usage.has_gpus)
            millijoules = MAX(millijoules, 0) +
                          usage_measure(&each->step->end.usage, GAUGE_GPU_MILLIJOULES)->total;
    return millijoules < 0 ? -1 : millijoules / 1000;
}

char *cell_energy_raw(const struct row *row)
{
    return joules_of(row) < 0 ? NULL : decimal(joules_of(row));
}

char *cell_energy(const struct row *row)
{
    const char *unit = SIZE_UNITS;
    double amount = (double)joules_of(row) / 1000;

    if (amount < 1 || row->view->sizes.as_is)
        return cell_energy_raw(row);
    for (; amount >= 1000 && unit[1]; unit++)
        amount /= 1000;
    return str_format("%.2f%c", amount, *unit);
}

#define DEFINE_USAGE_CELL(name, part, of)                 \
    char *cell_##name(const struct row *row)              \
    {                                                     \
        return format_cell(row, PART_##part, GAUGE_##of); \
    }
USAGE_CELLS(DEFINE_USAGE_CELL)
