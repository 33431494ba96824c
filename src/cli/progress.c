#include "cli/progress.h"

#include <errno.h>
#include <inttypes.h>
#include <stdio.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include "base/str.h"
#include "cli/output/times.h"
#include "client/client.h"
#include "os/clock.h"

#define ERASE_LINE "\r\033[K"

enum {
    TICK_MS = 1000,
    ASK_EVERY_MAX_MS = 30 * 1000,
    USUAL_WIDTH = 80,
};

struct progress progress_start(bool wanted)
{
    bool can = wanted && isatty(STDERR_FILENO) && !str_equal(getenv("TERM") ?: "dumb", "dumb");

    return (struct progress){can ? clock_steady_ms() : 0};
}

static bool is_due(const struct progress *progress)
{
    return progress->start_ms && clock_steady_ms() - progress->start_ms >= TICK_MS &&
           tcgetpgrp(STDERR_FILENO) == getpgrp();
}

int progress_show(struct progress *progress, const char *format, ...)
{
    int64_t waited_ms = clock_steady_ms() - progress->start_ms;

    if (is_due(progress)) {
        AUTO_FREE char *text = STR_FORMAT_ARGS(format), *span = times_format_span(waited_ms / 1000);
        AUTO_FREE char *line = str_format("%s: [%s] %s", program_invocation_short_name, span, text);
        struct winsize size = {0};

        /* One that wrapped could not be erased. */
        ioctl(STDERR_FILENO, TIOCGWINSZ, &size);
        line[strnlen(line, (size_t)(size.ws_col ?: USUAL_WIDTH) - 1)] = '\0';
        str_make_printable(line, strlen(line));
        fprintf(stderr, ERASE_LINE "%s", line);
        progress->is_shown = true;
    }
    return progress->start_ms ? TICK_MS - (int)(waited_ms % TICK_MS) : -1;
}

static char *news_of(int64_t job_id)
{
    struct job_query query = {.filter.ids = {&job_id, 1}, .with_forecasts = true};
    AUTO(client) client = client_open(NULL);
    AUTO(job_page) page = {0};
    AUTO(error) err = {0};

    if (client_list(&client, MSG_LIST_JOBS, &query, &page, &err) < 0)
        return str_copy("the controller does not answer");

    const struct job *job = page.jobs.items;
    if (!job || job->state != STATE_PENDING)
        return str_copy("starting");

    AUTO_FREE char *at = times_format_stamp(job->forecast.start_ms, "relative", clock_wall_ms());
    return str_format("waiting (%s)%s%s; see `berth why %" PRId64 "`", job_reason(job),
                      job->forecast.start_ms ? " until about " : "",
                      job->forecast.start_ms ? at : "", job_id);
}

/* A forecast costs the controller a plan, so the longer the wait, the less often it asks. */
int progress_show_job(struct progress *progress, int64_t job_id)
{
    int64_t now_ms = clock_steady_ms();

    if (is_due(progress) && now_ms >= progress->ask_ms) {
        str_move(&progress->news, news_of(job_id));
        progress->ask_ms = now_ms + MIN((now_ms - progress->start_ms) / 2, ASK_EVERY_MAX_MS);
    }
    return progress_show(progress, "%s", progress->news ?: "waiting");
}

void progress_clear(struct progress *progress)
{
    if (TAKE(progress->is_shown))
        fputs(ERASE_LINE, stderr);
}

void progress_done(struct progress *progress)
{
    progress_clear(progress);
    free(TAKE(progress->news));
}
