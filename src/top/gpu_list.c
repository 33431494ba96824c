#include <inttypes.h>

#include "base/str.h"
#include "top/panes.h"

enum {
    ROOMY_WIDTH = 110,
    INDEX_WIDTH = 3,
    STATUS_WIDTH = 6, /* "withdrawn" runs on into the readings, which such a GPU has none of */
    PERCENT_WIDTH = 4,
    MEMORY_WIDTH = 9,
    HEAT_WIDTH = 4,
};

struct columns {
    int node;
    int type;
    int bar;
};

static struct columns columns_for(const struct board *board, int width)
{
    bool is_roomy = width >= ROOMY_WIDTH;
    int node = line_measure("NODE"), type = line_measure("TYPE");

    vec_each (each, &board->nodes) {
        node = MAX(node, line_measure(each->name));
        vec_each (gpu, &each->gpus)
            type = MAX(type, line_measure(gpu->type));
    }
    return (struct columns){MIN(node, is_roomy ? 24 : 12), MIN(type, is_roomy ? 24 : 9),
                            is_roomy ? 10 : 5};
}

static void add_heading(struct line *line, const struct columns *columns)
{
    line_add_cell(line, TONE_PLAIN, columns->node, "NODE");
    line_add_cell(line, TONE_PLAIN, -INDEX_WIDTH, "GPU");
    line_add_cell(line, TONE_PLAIN, columns->type, "TYPE");
    line_add_cell(line, TONE_PLAIN, STATUS_WIDTH, "STATE");
    line_add_cell(line, TONE_PLAIN, -(columns->bar + 1 + PERCENT_WIDTH), "UTIL");
    line_add_cell(line, TONE_PLAIN, -MEMORY_WIDTH, "MEMORY");
    line_add_cell(line, TONE_PLAIN, -HEAT_WIDTH, "TEMP");
    line_add(line, TONE_PLAIN, "JOB");
}

static void add_bar(struct line *line, enum tone tone, int width, int64_t percent)
{
    int64_t filled = (percent * width + 99) / 100;

    for (int i = 0; i < width; i++)
        line_add(line, i < filled ? tone : TONE_FAINT, "%s",
                 percent < 0  ? " "
                 : i < filled ? line_glyph("■", "#")
                              : line_glyph("·", "."));
    line_add(line, TONE_PLAIN, " ");
}

static void add_reading(struct line *line, int width, int64_t value, const char *unit)
{
    if (value < 0)
        line_add_cell(line, TONE_FAINT, -width, "-");
    else
        line_add_cell(line, TONE_PLAIN, -width, "%" PRId64 "%s", value, unit);
}

static void add_memory(struct line *line, int64_t used_mib, int64_t mem_mib)
{
    double used = (double)used_mib / 1024, all = (double)mem_mib / 1024;
    int digits = mem_mib % 1024 && all < 10;

    if (used_mib >= 0)
        line_add_cell(line, TONE_PLAIN, -MEMORY_WIDTH, "%.*f/%.*fG", used < 100, used, digits, all);
    else if (mem_mib)
        line_add_cell(line, TONE_PLAIN, -MEMORY_WIDTH, "%.*fG", digits, all);
    else
        line_add_cell(line, TONE_FAINT, -MEMORY_WIDTH, "-");
}

static void add_meters(struct line *line, const struct columns *columns, enum tone tone,
                       const struct board_gpu *gpu)
{
    static const struct gpu_meters unknown = {METER_UNKNOWN, METER_UNKNOWN, METER_UNKNOWN};
    const struct gpu_meters *meters = gpu->is_measured ? &gpu->meters : &unknown;

    add_bar(line, tone, columns->bar, meters->util);
    add_reading(line, PERCENT_WIDTH, meters->util, "%");
    add_memory(line, meters->used_mib, gpu->mem_mib);
    add_reading(line, HEAT_WIDTH, meters->celsius, "C");
}

static void add_holder(struct line *line, struct scene *scene, const struct holder *holder)
{
    if (!holder->job_id) {
        line_add(line, TONE_FAINT, "private");
        return;
    }
    line_add(line, TONE_STRONG, "%s ", holder->label);
    line_add(line, TONE_PLAIN, "%s ", names_user(&scene->names, holder->uid));
    if (board_is_idle(&scene->board, holder))
        line_add(line, TONE_IDLE, "idle %" PRId64 "m ", holder->idle_ms / (60 * 1000));
    line_add(line, TONE_FAINT, "%s", holder->name ?: "");
}

/* A job that shares a GPU, or has a withdrawn one, has a line with its own readings. */
static void add_sharer(struct line *line, const struct columns *columns, struct scene *scene,
                       const struct board_gpu *gpu, const struct holder *holder)
{
    line_add(line, TONE_PLAIN, "%*s",
             columns->node + INDEX_WIDTH + columns->type + STATUS_WIDTH + columns->bar + 5, "");
    add_reading(line, PERCENT_WIDTH, holder->is_measured ? holder->util : METER_UNKNOWN, "%");
    add_memory(line, holder->is_measured ? holder->used_mib : METER_UNKNOWN,
               holder->parts ? holder->share_mib : gpu->mem_mib);
    line_add_cell(line, TONE_PLAIN, HEAT_WIDTH, " ");
    add_holder(line, scene, holder);
}

static void add_gpu(struct lines *lines, const struct columns *columns, struct scene *scene,
                    const struct board_node *node, const struct board_gpu *gpu)
{
    enum tone tone = tone_of_status(gpu->status);
    struct line *line = vec_push(lines);

    pane_add_node_name(line, columns->node, node);
    line_add_cell(line, TONE_PLAIN, -INDEX_WIDTH, "%td", gpu - node->gpus.items);
    line_add_cell(line, TONE_FAINT, columns->type, "%s", gpu->type ?: "");
    if (gpu->status == GPU_WITHDRAWN) {
        line_add(line, tone, "withdrawn: %.*s", (int)strcspn(gpu->problem, "\n"), gpu->problem);
    } else {
        line_add_cell(line, tone, STATUS_WIDTH, "%s", gpu_status_names[gpu->status]);
        add_meters(line, columns, tone, gpu);
    }
    vec_each (holder, &gpu->holders) {
        if (gpu->status == GPU_WHOLE && holder == gpu->holders.items)
            add_holder(line, scene, holder);
        else
            add_sharer(vec_push(lines), columns, scene, gpu, holder);
    }
}

static void add_bare_node(struct line *line, const struct columns *columns,
                          const struct board_node *node)
{
    pane_add_node_name(line, columns->node, node);
    line_add(line, TONE_FAINT, "no GPU; %" PRId64 " of %" PRId64 " CPUs in use ", node->used_cpus,
             node->cpus);
    line_add(line, TONE_FAULT, "%s", node->reason ?: "");
}

struct lines pane_gpu_list(struct scene *scene, int width)
{
    struct columns columns = columns_for(&scene->board, width);
    struct lines lines = {0};

    add_heading(vec_push(&lines), &columns);
    vec_each (node, &scene->board.nodes) {
        vec_each (gpu, &node->gpus)
            if (scene_shows_gpu(scene, node, gpu))
                add_gpu(&lines, &columns, scene, node, gpu);
        if (!node->gpus.count && scene_shows_node(scene, node))
            add_bare_node(vec_push(&lines), &columns, node);
    }
    return lines;
}
