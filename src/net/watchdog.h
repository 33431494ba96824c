/* systemd's watchdog, which restarts a daemon whose loop has stopped turning. */
#pragma once

#include <uv.h>

struct watchdog {
    uv_timer_t timer;
    int fd;
};

/* If the unit has WatchdogSec=, feeds it for good. Call it before daemon_report(). */
void watchdog_start(struct watchdog *watchdog, uv_loop_t *loop);
