/* Generic resources other than GPUs. Gres= says how many there are, and gres.conf which files. */
#include <inttypes.h>

#include "base/str.h"
#include "gpu/merge/state.h"

static int64_t line_amount(const struct gres_line *line)
{
    if (line->files.count && !gres_is_shared(line->name))
        return line->multiple_files ? 1 : (int64_t)line->files.count;
    return line->count ?: (int64_t)line->files.count ?: 1;
}

static struct gres_item *add_item(struct merge *merge, const struct gres_spec *spec, int64_t count)
{
    struct gres_item *item = vec_push(&merge->inventory.gres);

    *item = (struct gres_item){str_copy(spec->name), str_copy(spec->type), count, spec->no_consume};
    return item;
}

static void add_devices(struct merge *merge, const struct gres_spec *spec,
                        const struct gres_line *line, int64_t first, int64_t count)
{
    size_t files_each = line->multiple_files ? line->files.count : 1;

    for (int64_t device = first; device < first + count; device++) {
        struct gres_item *item = add_item(merge, spec, 1);

        for (size_t i = 0; i < files_each; i++)
            *vec_push(&item->files) =
                merge_file(merge, line->files.items[(size_t)device + i], &item->problem);
    }
}

static bool serves(const struct gres_line *line, const struct gres_spec *spec)
{
    return str_equal(line->name, spec->name) &&
           (!line->type || !spec->type || strcasecmp(line->type, spec->type) == 0);
}

/* `used` is how much of each line has been given out. */
static void offer(struct merge *merge, const struct gres_spec *spec, int64_t *used)
{
    const struct gres_lines *lines = &merge->setup->gres_lines;
    int64_t lacking = spec->count;
    bool has_files = false;

    for (size_t i = 0; i < lines->count; i++) {
        const struct gres_line *line = &lines->items[i];
        int64_t count = serves(line, spec) ? MIN(lacking, line_amount(line) - used[i]) : 0;

        if (line->files.count)
            add_devices(merge, spec, line, used[i], count);
        else if (count)
            add_item(merge, spec, count);
        has_files |= line->files.count && str_equal(line->name, spec->name);
        used[i] += count;
        lacking -= count;
    }
    if (lacking)
        add_item(merge, spec, lacking)->problem =
            has_files ? str_format("gres.conf gives device files for only %" PRId64 " of %" PRId64
                                   "\nAdd the rest to gres.conf, or lower the count at %s.",
                                   spec->count - lacking, spec->count, merge->setup->node.where)
                      : NULL;
}

static bool is_expected(const struct gres_specs *specs, const char *name)
{
    vec_each (spec, specs)
        if (str_equal(spec->name, name))
            return true;
    return false;
}

static void note_surplus(struct merge *merge, const struct gres_line *line, int64_t surplus)
{
    struct gres_spec all = {line->name, line->type, line_amount(line)};
    AUTO_FREE char *text = gres_spec_format(&all);

    merge_note(merge,
               "%s: %" PRId64 " of %s %s left out, since the node's Gres= does not ask for %s\n"
               "To offer all, add %" PRId64 " to Gres= at %s.",
               line->where, surplus, text, surplus > 1 ? "are" : "is", surplus > 1 ? "them" : "it",
               surplus, merge->setup->node.where);
}

/* The Gres= of a node that no file names. It borrows from the lines. */
static struct gres_specs specs_of_lines(const struct gres_lines *lines)
{
    struct gres_specs specs = {0};

    vec_each (line, lines) {
        struct gres_spec *same = NULL;

        vec_each (spec, &specs)
            if (str_equal(spec->name, line->name) && str_equal(spec->type, line->type))
                same = spec;
        if (same)
            same->count += line_amount(line);
        else
            *vec_push(&specs) = (struct gres_spec){line->name, line->type, line_amount(line)};
    }
    return specs;
}

static void record_decisions(struct merge *merge)
{
    vec_each (item, &merge->inventory.gres)
        merge_decide(merge, "%" PRId64 " of %s with type %s, %s: %s", item->count, item->name,
                     item->type ?: "(null)",
                     item->files.count ? item->files.items[0].path : "no file",
                     item->problem ?: "ready");
}

void resources_offer(struct merge *merge)
{
    const struct gres_lines *lines = &merge->setup->gres_lines;
    struct gres_specs implied = specs_of_lines(lines);
    const struct gres_specs *specs =
        node_setup_is_configured(merge->setup) ? &merge->setup->node.gres : &implied;
    AUTO_FREE int64_t *used = mem_zeroed((lines->count + 1) * sizeof *used);

    vec_each (spec, specs) {
        if (gres_is_shared(spec->name))
            shares_offer(merge, spec);
        else if (!str_equal(spec->name, "gpu"))
            offer(merge, spec, used);
    }
    vec_each (line, lines) {
        int64_t surplus = line_amount(line) - used[line - lines->items];
        bool handled = str_equal(line->name, "gpu") ||
                       (gres_is_shared(line->name) && is_expected(specs, line->name));

        if (surplus && !handled)
            note_surplus(merge, line, surplus);
    }
    vec_free(&implied);
    record_decisions(merge);
}
