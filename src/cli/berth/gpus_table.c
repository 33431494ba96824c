/* `berth gpus` for people. */
#include "cli/berth/gpus_print.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

#include "base/buf.h"
#include "base/str.h"

enum column {
    COLUMN_INDEX,
    COLUMN_TYPE,
    COLUMN_MEMORY,
    COLUMN_UUID,
    COLUMN_PCI,
    COLUMN_FILE,
    COLUMN_CPUS,
    COLUMN_LINKS,
    COLUMN_VENDOR,
    COLUMN_ARCHITECTURE,
    COLUMN_MIG,
    COLUMN_COUNT,
};

/* An empty cell is NULL or "". */
struct grid_row {
    char *cells[COLUMN_COUNT];
};

struct grid {
    VEC_OF(struct grid_row);
};

static void grid_done(struct grid *grid)
{
    vec_each (row, grid)
        for (enum column column = 0; column < COLUMN_COUNT; column++)
            free(row->cells[column]);
    vec_free(grid);
}

static struct grid_row heading(void)
{
    static const char *const titles[COLUMN_COUNT] = {
        "GPU",       "TYPE",  "MEMORY", "UUID",         "PCI",        "FILE",
        "NEAR CPUS", "LINKS", "VENDOR", "ARCHITECTURE", "MIG PROFILE"};
    struct grid_row row;

    for (enum column column = 0; column < COLUMN_COUNT; column++)
        row.cells[column] = str_copy(titles[column]);
    return row;
}

/* "gpu2 gpu3*2" is one link to GPU 2 and two to GPU 3. */
static char *format_links(const struct gpu *gpu)
{
    struct buf text = {0};

    vec_each (count, &gpu->links) {
        if (!*count)
            continue;
        buf_separate(&text, " ");
        buf_printf(&text, "gpu%td", count - gpu->links.items);
        if (*count > 1)
            buf_printf(&text, "*%" PRId64, *count);
    }
    if (gpu->switch_links) {
        buf_separate(&text, " ");
        buf_printf(&text, "switch*%" PRId64, gpu->switch_links);
    }
    return buf_take(&text);
}

static struct grid_row row_of(const struct gpu *gpu, ptrdiff_t index, const struct machine *machine)
{
    AUTO(bitmap) cpus = machine_os_cpus(machine, &gpu->cpus);

    return (struct grid_row){{
        [COLUMN_INDEX] = str_format("%td%s", index, gpu->problem ? "!" : ""),
        [COLUMN_TYPE] = str_copy(gpu->type),
        [COLUMN_MEMORY] = gpu->mem_mib ? str_format("%" PRId64 " MiB", gpu->mem_mib) : NULL,
        [COLUMN_UUID] = str_printable(gpu->uuid),
        [COLUMN_PCI] = str_copy(gpu->pci),
        [COLUMN_FILE] = str_copy(gpu->file),
        [COLUMN_CPUS] = bitmap_format(&cpus),
        [COLUMN_LINKS] = format_links(gpu),
        [COLUMN_VENDOR] = str_copy(gpu_vendor_name(gpu->vendor)),
        [COLUMN_ARCHITECTURE] = str_printable(gpu->architecture),
        [COLUMN_MIG] = str_printable(gpu->mig_profile),
    }};
}

static const char *cell_of(const struct grid_row *row, enum column column)
{
    return row->cells[column] && *row->cells[column] ? row->cells[column] : "-";
}

static int width_of(const struct grid *grid, enum column column)
{
    size_t width = 0;

    vec_each (row, grid)
        width = MAX(width, strlen(cell_of(row, column)));
    return (int)width;
}

/* The index, and then the columns from `first` to `last`. */
static void print_columns(const struct grid *grid, enum column first, enum column last)
{
    vec_each (row, grid) {
        printf("%-*s  ", width_of(grid, COLUMN_INDEX), cell_of(row, COLUMN_INDEX));
        for (enum column column = first; column < last; column++)
            printf("%-*s  ", width_of(grid, column), cell_of(row, column));
        puts(cell_of(row, last));
    }
    putchar('\n');
}

static bool is_same_kind(const struct gpu *a, const struct gpu *b)
{
    return a->vendor == b->vendor && str_equal(a->architecture, b->architecture) &&
           str_equal(a->mig_profile, b->mig_profile);
}

/* Most machines have one kind of GPU, so neighbours that are alike share a row. */
static void print_kinds(const struct gpu_list *gpus, const struct machine *machine)
{
    AUTO(grid) grid = {0};
    ptrdiff_t first = 0;

    *vec_push(&grid) = heading();
    vec_each (gpu, gpus) {
        ptrdiff_t index = gpu - gpus->items;

        if (!index || !is_same_kind(gpu, gpu - 1))
            *vec_push(&grid) = row_of(gpu, first = index, machine);
        else
            str_move(&grid.items[grid.count - 1].cells[COLUMN_INDEX],
                     str_format("%td-%td", first, index));
    }
    print_columns(&grid, COLUMN_VENDOR, COLUMN_MIG);
}

/* The cause follows the label, and the advice is indented below it. */
static void print_problem(const char *label, const char *problem)
{
    AUTO(strv) lines = {0};

    strv_split(&lines, problem, "\n");
    vec_each (line, &lines) {
        AUTO_FREE char *printable = str_printable(*line);

        printf("%s%s\n", line == lines.items ? label : "  ", printable);
    }
}

static void print_gpu_problems(const struct gpu_list *gpus)
{
    bool any = false;

    vec_each (gpu, gpus) {
        AUTO_FREE char *label = str_format("GPU %td is unusable: ", gpu - gpus->items);

        if (gpu->problem)
            print_problem(label, gpu->problem);
        any |= gpu->problem != NULL;
    }
    if (any)
        putchar('\n');
}

void gpus_print_tables(const struct machine *machine, const struct gpu_survey *survey)
{
    AUTO(grid) grid = {0};
    AUTO_FREE char *library = str_printable(survey->library);

    *vec_push(&grid) = heading();
    vec_each (gpu, &survey->gpus)
        *vec_push(&grid) = row_of(gpu, gpu - survey->gpus.items, machine);
    if (survey->gpus.count) {
        /* What each GPU is, and then where. As one table they would need 140 columns. */
        print_columns(&grid, COLUMN_TYPE, COLUMN_UUID);
        print_columns(&grid, COLUMN_PCI, COLUMN_LINKS);
        print_kinds(&survey->gpus, machine);
        print_gpu_problems(&survey->gpus);
    }
    if (survey->problem)
        print_problem(survey->gpus.count ? "Detection: " : "No GPU found: ", survey->problem);
    if (library)
        printf("Library: %s\n", library);
    if (survey->driver)
        printf("Driver:  %s\n", survey->driver);
}
