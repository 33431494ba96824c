#include "cli/sacct/window.h"

#include <errno.h>

#include "cli/moment.h"
#include "cli/output/times.h"
#include "cli/sacct/cells.h"

#define NEVER INT64_MAX

static int parse_end(const char *text, int64_t now_ms, int64_t *at_ms, struct error *err)
{
    if (moment_parse(text, now_ms, at_ms))
        return 0;
    return error_set(err, ERANGE,
                     "Invalid time specification: %s\n"
                     "Write it as 2025-06-30, 2025-06-30T14:00, 14:00 or now-2hours.",
                     text);
}

static int refuse_backwards(int64_t since_ms, int64_t until_ms, struct error *err)
{
    AUTO_FREE char *since = times_format_stamp(since_ms, NULL, 0);
    AUTO_FREE char *until = times_format_stamp(until_ms, NULL, 0);

    return error_set(err, ERANGE, "Start time (%s) requested is after end time (%s).", since,
                     until);
}

int window_parse(struct window *window, const char *since, const char *until,
                 const struct selection *selection, int64_t now_ms, struct error *err)
{
    struct window parsed = {.since_ms = selection->refs.count ? 0 : now_ms, .until_ms = NEVER};

    if (!until && selection->by_state)
        until = since;
    if (!since && !selection->refs.count && !selection->by_state)
        since = "today";
    if (since && parse_end(since, now_ms, &parsed.since_ms, err) < 0)
        return -1;
    if (until) {
        if (parse_end(until, now_ms, &parsed.until_ms, err) < 0)
            return -1;
        parsed.until_ms += 999; /* all of that second */
    }

    int64_t end_ms = until ? parsed.until_ms : now_ms;
    if (parsed.since_ms > end_ms)
        return refuse_backwards(parsed.since_ms, end_ms, err);
    *window = parsed;
    return 0;
}

/* A stretch that begins at 0 has not begun, and one that ends at 0 goes on. */
static bool overlaps(const struct window *window, int64_t from_ms, int64_t to_ms)
{
    return from_ms && from_ms <= window->until_ms && (to_ms ?: NEVER) >= window->since_ms;
}

/* Until a job's --begin, only a window that reaches so far has it as eligible. */
static int64_t eligible_ms(const struct window *window, const struct job *job)
{
    bool too_early = job->state == STATE_PENDING && job->reason == REASON_BEGIN_TIME;

    return too_early && window->until_ms == NEVER && !job->attempt ? 0 : job->eligible_ms;
}

static bool was_in_state(const struct window *window, const struct job *job, enum state state)
{
    bool suspended = job->state == STATE_SUSPENDED;

    if (state == STATE_PENDING)
        return overlaps(window, eligible_ms(window, job), job->start_ms ?: job->end_ms);
    if (state == STATE_RUNNING)
        return overlaps(window, job->start_ms, suspended ? job->suspend_ms : job->end_ms);
    if (state == STATE_SUSPENDED && suspended)
        return overlaps(window, job->suspend_ms, 0);
    if (state == STATE_SUSPENDED) /* taken as one stretch, up to when it was last resumed */
        return job->paused_ms &&
               overlaps(window, job->suspend_ms - job->paused_ms, job->suspend_ms);
    return state == sacct_state_of(job) &&
           overlaps(window, job->end_ms ?: job->start_ms, job->end_ms);
}

bool window_has_job(const struct window *window, const struct selection *selection,
                    const struct job *job)
{
    if (selection->by_state) {
        bitmap_each (state, &selection->filter.states)
            if (was_in_state(window, job, state))
                return true;
        return false;
    }
    /* Slurm shows a job that was never eligible only to those who ask for it by id. */
    if (selection->refs.count || job->attempt)
        return overlaps(window, job->submit_ms, job->end_ms);
    return overlaps(window, eligible_ms(window, job) ?: job->start_ms, job->end_ms);
}

bool window_has_step(const struct window *window, const struct step *step)
{
    return overlaps(window, step->start_ms, step->end.at_ms);
}

void window_clip(const struct window *window, int64_t now_ms, int64_t *start_ms, int64_t *end_ms)
{
    if (!*start_ms)
        return;
    *end_ms = MIN(*end_ms ?: NEVER, window->until_ms);
    if (*end_ms == NEVER)
        *end_ms = now_ms;
    *start_ms = MIN(MAX(*start_ms, window->since_ms), *end_ms);
}
