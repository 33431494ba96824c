/* The totals at the top. */
#include <inttypes.h>

#include "base/str.h"
#include "top/panes.h"

static void add_nodes(struct line *line, const struct board *board, const struct board_sums *sums)
{
    line_add(line, TONE_STRONG, "%s  ", board->cluster ?: "");
    line_add(line, TONE_PLAIN, "%" PRId64 " node%s", board->node_count,
             str_plural(board->node_count));
    for (enum node_service service = SERVICE_UP + 1; service < SERVICE_COUNT; service++)
        if (sums->nodes[service])
            line_add(line, TONE_FAULT, "  %" PRId64 " %s", sums->nodes[service],
                     node_service_names[service]);
    if (sums->mean_util >= 0)
        line_add(line, TONE_PLAIN, "  jobs use %" PRId64 "%% of their GPUs", sums->mean_util);
    if (sums->milliwatts >= 0)
        line_add(line, TONE_PLAIN, "  %.2f kW", (double)sums->milliwatts / 1e6);
}

static void add_gpus(struct line *line, const struct board_sums *sums)
{
    line_add(line, TONE_STRONG, "%" PRId64 " GPU%s", sums->all_gpus, str_plural(sums->all_gpus));
    for (enum gpu_status status = 0; status < GPU_STATUS_COUNT; status++)
        line_add(line, sums->gpus[status] ? tone_of_status(status) : TONE_FAINT, "  %" PRId64 " %s",
                 sums->gpus[status], gpu_status_names[status]);
    if (sums->idle_gpus)
        line_add(line, TONE_IDLE, "  %" PRId64 " held idle", sums->idle_gpus);
}

static void add_jobs(struct line *line, const struct scene *scene)
{
    line_add(line, TONE_STRONG, "%s", scene->board.hides_jobs ? "Your jobs" : "Jobs");
    line_add(line, TONE_PLAIN, "  %" PRId64 " running  %" PRId64 " waiting", scene->running_jobs,
             scene->waiting_jobs);
    if (scene->filter)
        line_add(line, TONE_IDLE, "  that match '%s'", scene->filter);
}

struct lines pane_summary(const struct scene *scene)
{
    struct board_sums sums = board_sum(&scene->board);
    struct lines lines = {0};

    add_nodes(vec_push(&lines), &scene->board, &sums);
    add_gpus(vec_push(&lines), &sums);
    add_jobs(vec_push(&lines), scene);
    return lines;
}
