/* The controller's parts. All of them run on the one thread of the loop, except where they say. */
#pragma once

#include "core/core.h"
#include "net/loop.h"
#include "os/layout.h"

/* For outage.h. */
struct outage {
    char *cause;   /* NULL while commits work */
    bool is_blind; /* the core is ahead of a disk that cannot be read */
};

struct controller {
    struct loop loop;
    struct layout layout;
    const char *conf;   /* the slurm.conf that was asked for, or NULL */
    const char *listen; /* ADDR:PORT or "none"; NULL leaves it to the configuration */
    char *own_name;     /* that this host's agent would join as */
    struct core *core;
    struct meter *meter;
    struct gate *gate;
    struct outage outage;
    struct clients *clients;
    struct agents *agents;
    struct port *port;
    struct history *history;
    struct purger *purger;
    struct inquiries *inquiries;
    struct readings *readings;
    uv_idle_t more_scheduling;
    int64_t burst;   /* launches since the scheduler last ran out of work, or waited for a commit */
    uv_timer_t rest; /* active while the scheduler gives way, after a long slice */
    uv_timer_t tick;
    int64_t tick_ms; /* when that is set for */
    uv_timer_t clock_watch;
    int64_t clock_offset_ms; /* of the wall clock from the steady one */
    int64_t saved_offset_ms; /* the one that the times on disk go by */
    struct reload *reload;
    struct mailer *mailer;
};

/* The time for an event. If the clock has jumped, the core is told that first. */
int64_t controller_now_ms(struct controller *controller);
/* Takes what it needs of both. The core is told again of any jump that is not on disk. */
struct core *controller_new_core(struct controller *controller, struct config *config,
                                 struct snapshot *snapshot);
/* One slice of the scheduler's work. Returns whether there is more. */
bool controller_schedule(struct controller *controller, int64_t now_ms);
/* Call after every event given to the core: schedules, and sends the effects to the gate. */
void controller_settle(struct controller *controller);
/* The same for events that come in floods: it schedules once for all of a turn's. */
void controller_settle_soon(struct controller *controller);

/* Set `layout`, `conf`, `listen` and `own_name` first. */
int controller_start(struct controller *controller, struct error *err);
/* Also after a failed start. */
void controller_stop(struct controller *controller);
