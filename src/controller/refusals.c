#include "controller/refusals.h"

#include "base/log.h"
#include "base/str.h"
#include "os/clock.h"

enum {
    PERIOD_MS = 60 * 1000,
    LINES_PER_PERIOD = 100,
};

void refusals_log(struct refusals *refusals, const char *address, const char *why)
{
    AUTO_FREE char *line = str_format("refusing an agent%s%s: %.*s", address ? " at " : "",
                                      address ?: "", (int)strcspn(why, "\n"), why);

    if (clock_steady_ms() >= refusals->period_end_ms) {
        strv_done(&refusals->logged);
        refusals->period_end_ms = clock_steady_ms() + PERIOD_MS;
    }
    if (refusals->logged.count == LINES_PER_PERIOD || strv_contains(&refusals->logged, line))
        return;
    log_error("%s", line);
    strv_add(&refusals->logged, line);
    if (refusals->logged.count == LINES_PER_PERIOD)
        log_warning("no more refusals of agents are logged this minute");
}

void refusals_done(struct refusals *refusals)
{
    strv_done(&refusals->logged);
}
