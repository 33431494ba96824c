#include "top/panes.h"

enum {
    NAME_WIDTH_MAX = 20,
    GAP = 2,
    LEVELS = 8,
};

static const char *level_glyph(int64_t percent)
{
    static const char *const fancy[LEVELS] = {"▁", "▂", "▃", "▄", "▅", "▆", "▇", "█"};
    static const char *const plain[LEVELS] = {"1", "2", "3", "4", "5", "6", "7", "8"};
    int64_t level = MIN(percent * LEVELS / 100, LEVELS - 1);

    return line_glyph(fancy[level], plain[level]);
}

/* The shape alone tells the state, for those who see no colour. */
static const char *glyph_of(const struct board_gpu *gpu)
{
    switch (gpu->status) {
    case GPU_FREE:
        return line_glyph("·", ".");
    case GPU_SHARED:
        return "s";
    case GPU_WITHDRAWN:
        return "x";
    default:
        return gpu->is_measured && gpu->meters.util >= 0 ? level_glyph(gpu->meters.util) : "#";
    }
}

static void add_heading(struct line *line)
{
    line_add(line, TONE_PLAIN, "%s free  %s to %s use  # not measured  s shared  x withdrawn",
             line_glyph("·", "."), level_glyph(0), level_glyph(100));
}

static void add_node(struct line *line, struct scene *scene, const struct board_node *node)
{
    vec_each (gpu, &node->gpus)
        line_add(line,
                 board_gpu_is_idle(&scene->board, gpu) ? TONE_IDLE : tone_of_status(gpu->status),
                 "%s", scene_shows_gpu(scene, node, gpu) ? glyph_of(gpu) : " ");
}

struct lines pane_gpu_map(struct scene *scene, int width)
{
    int name_width = 1, gpus = 0, shown = 0;
    struct lines lines = {0};

    vec_each (node, &scene->board.nodes) {
        name_width = MAX(name_width, MIN(line_measure(node->name), NAME_WIDTH_MAX));
        gpus = MAX(gpus, (int)node->gpus.count);
    }

    int across = MAX((width + GAP) / (name_width + 1 + gpus + GAP), 1);
    add_heading(vec_push(&lines));
    vec_each (node, &scene->board.nodes) {
        if (!scene_shows_node(scene, node))
            continue;

        struct line *line = shown++ % across ? &lines.items[lines.count - 1] : vec_push(&lines);
        pane_add_node_name(line, name_width, node);
        add_node(line, scene, node);
        line_add(line, TONE_PLAIN, "%*s", gpus - (int)node->gpus.count + GAP, "");
    }
    return lines;
}
