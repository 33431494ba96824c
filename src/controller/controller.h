/* The controller's parts. All of them run on the one thread of the loop, except where they say. */
#pragma once

#include "core/core.h"
#include "net/loop.h"
#include "os/layout.h"

struct controller {
    struct loop loop;
    struct layout layout;
    struct core *core;
    struct gate *gate;
    struct clients *clients;
    struct agents *agents;
    struct history *history;
    uv_idle_t more_scheduling;
    uv_timer_t tick;
    int64_t tick_ms; /* when that is set for */
    struct reload *reload;
};

/* Call after every event given to the core: schedules, and sends the effects to the gate. */
void controller_settle(struct controller *controller);

/* `conf` is the slurm.conf that was asked for, or NULL. */
int controller_start(struct controller *controller, const char *conf, struct error *err);
/* Also after a failed start. */
void controller_stop(struct controller *controller);
