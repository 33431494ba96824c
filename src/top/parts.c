/* What several panes show alike. */
#include "base/str.h"
#include "top/panes.h"

enum tone tone_of_status(enum gpu_status status)
{
    static const enum tone tones[GPU_STATUS_COUNT] = {[GPU_FREE] = TONE_FREE,
                                                      [GPU_WHOLE] = TONE_WHOLE,
                                                      [GPU_SHARED] = TONE_SHARED,
                                                      [GPU_WITHDRAWN] = TONE_FAULT};

    return tones[status];
}

void pane_add_node_name(struct line *line, int width, const struct board_node *node)
{
    int excess = (int)strlen(node->name) - width;

    line_add_cell(line, node->reason ? TONE_FAULT : TONE_PLAIN, width, "%s%s",
                  excess > 0 ? line_glyph("…", "+") : "",
                  node->name + (excess > 0 ? excess + 1 : 0));
}
