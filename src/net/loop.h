/* A daemon's event loop. */
#pragma once

#include "net/watchdog.h"

struct loop {
    uv_loop_t uv;
    uv_signal_t stop_signals[2];
    struct watchdog watchdog;
};

/* The loop will stop on SIGTERM and SIGINT. */
void loop_init(struct loop *loop);
/* Closes every handle and lets the work in progress finish. Free their memory only after this. */
void loop_done(struct loop *loop);
