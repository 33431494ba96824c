#include "controller/controller.h"

#include <errno.h>
#include <inttypes.h>
#include <unistd.h>

#include "base/log.h"
#include "controller/agents.h"
#include "controller/clients.h"
#include "controller/gate.h"
#include "controller/history.h"
#include "controller/inquiries.h"
#include "controller/loading.h"
#include "controller/mail.h"
#include "controller/meter.h"
#include "controller/port.h"
#include "controller/purger.h"
#include "controller/readings.h"
#include "controller/reload.h"
#include "os/clock.h"
#include "os/daemon.h"

enum {
    BURST_MAX = 512,
    LONG_SLICE_MS = 20,
    CLOCK_WATCH_MS = 2000,
    LEAST_JUMP_MS = 2000,
};

int64_t controller_now_ms(struct controller *controller)
{
    int64_t steady_ms, now_ms;

    do { /* until nothing came between the two readings */
        steady_ms = clock_steady_ms();
        now_ms = clock_wall_ms();
    } while (clock_steady_ms() - steady_ms > 1);

    int64_t jump_ms = now_ms - steady_ms - controller->clock_offset_ms;
    if (llabs(jump_ms) < LEAST_JUMP_MS)
        return now_ms;
    controller->clock_offset_ms += jump_ms;
    if (!controller->core) {
        controller->saved_offset_ms = controller->clock_offset_ms;
        return now_ms;
    }
    log_warning("the clock has jumped %s by %.0f s; running jobs keep the time that they had left",
                jump_ms > 0 ? "forward" : "back", (double)llabs(jump_ms) / 1000);
    core_clock_jumped(controller->core, jump_ms);
    controller->tick_ms = 0;
    return now_ms;
}

/* Timers run on the steady clock, so a jump wakes nobody. */
static void on_clock_watch(uv_timer_t *timer)
{
    struct controller *controller = timer->data;
    int64_t offset_ms = controller->clock_offset_ms;

    controller_now_ms(controller);
    if (controller->clock_offset_ms != offset_ms)
        controller_settle(controller);
}

static void on_more_scheduling(uv_idle_t *idle)
{
    controller_settle(idle->data);
}

static void on_tick(uv_timer_t *timer)
{
    struct controller *controller = timer->data;

    controller->tick_ms = 0;
    controller_settle(controller);
}

static void carry_out(struct controller *controller, struct effect *effect)
{
    switch (effect->kind) {
    case EFFECT_LAUNCH:
        agents_launch(controller->agents, effect->node, &effect->job, &effect->step);
        break;
    case EFFECT_SIGNAL:
        agents_send(controller->agents, effect->node, MSG_SIGNAL_STEP, &effect->signal);
        break;
    case EFFECT_ADJUST:
        agents_send(controller->agents, effect->node, MSG_ADJUST_STEP, &effect->terms);
        break;
    case EFFECT_JOB_STARTED:
        clients_job_started(controller->clients, &effect->job);
        break;
    case EFFECT_MAIL:
        mailer_send(controller->mailer, &effect->job, effect->event);
        break;
    case EFFECT_STEP_ENDED:
        clients_step_ended(controller->clients, &effect->step);
        break;
    case EFFECT_JOB_ENDED:
        clients_job_ended(controller->clients, &effect->job);
        break;
    case EFFECT_CHECK_HEALTH:
        agents_send(controller->agents, effect->node, MSG_CHECK_HEALTH, &(struct nothing){0});
        break;
    case EFFECT_RESUME_GPU:
        agents_send(controller->agents, effect->node, MSG_RESUME_GPU,
                    &(struct granted_gpu){effect->text});
        break;
    case EFFECT_NOTE:
        log_info("%s", effect->text);
        break;
    }
}

static void tick(struct controller *controller, int64_t now_ms)
{
    int64_t next_ms = core_tick(controller->core, now_ms);

    if (next_ms && next_ms != controller->tick_ms)
        uv_timer_start(&controller->tick, on_tick, (uint64_t)MAX(next_ms - now_ms, 1), 0);
    controller->tick_ms = next_ms;
}

static void on_rested(uv_timer_t *timer)
{
    controller_settle(timer->data);
}

/* A turn takes only so many messages, so if each had a long slice they would pile up for ever. */
static void rest_after(struct controller *controller, int64_t slice_ms)
{
    if (slice_ms < LONG_SLICE_MS)
        return;
    uv_update_time(&controller->loop.uv);
    uv_timer_start(&controller->rest, on_rested, (uint64_t)slice_ms, 0);
}

bool controller_schedule(struct controller *controller, int64_t now_ms)
{
    int64_t start_us = clock_steady_us(), cpu_ms = clock_thread_ms();
    bool has_more = core_schedule(controller->core, now_ms);

    rest_after(controller, clock_thread_ms() - cpu_ms);
    timing_add(&controller->meter->figures.schedule, clock_steady_us() - start_us);
    return has_more;
}

/* Returns how many of them are launches. */
static int64_t carry_out_all(struct controller *controller)
{
    AUTO(effects) effects = core_take_effects(controller->core);
    int64_t launches = 0;

    vec_each (effect, &effects) {
        launches += effect->kind == EFFECT_LAUNCH;
        carry_out(controller, effect);
    }
    return launches;
}

static void on_burst_over(void *owner, int64_t to, struct message *message)
{
    struct controller *controller = owner;

    (void)to, (void)message;
    controller->burst = 0;
    uv_idle_start(&controller->more_scheduling, on_more_scheduling);
}

/* If starts ran ahead of the disk, commits would grow, and every answer waits for one. */
static void count_burst(struct controller *controller, int64_t launches, bool has_more)
{
    controller->burst = has_more ? controller->burst + launches : 0;
    if (controller->burst >= BURST_MAX)
        gate_send(controller->gate,
                  (struct outgoing){on_burst_over, controller, .withhold = on_burst_over});
}

void controller_settle(struct controller *controller)
{
    int64_t now_ms = controller_now_ms(controller);
    bool may_start =
        controller->burst < BURST_MAX && !uv_is_active((uv_handle_t *)&controller->rest);
    bool has_more = may_start && controller_schedule(controller, now_ms);

    if (may_start)
        tick(controller, now_ms);
    if (agents_update_setups(controller->agents) || has_more)
        uv_idle_start(&controller->more_scheduling, on_more_scheduling);
    else
        uv_idle_stop(&controller->more_scheduling);
    reload_check_nodes(controller->reload);
    purger_follow_config(controller->purger);

    int64_t launches = carry_out_all(controller);
    if (may_start)
        count_burst(controller, launches, has_more);
}

void controller_settle_soon(struct controller *controller)
{
    carry_out_all(controller);
    uv_idle_start(&controller->more_scheduling, on_more_scheduling);
}

struct core *controller_new_core(struct controller *controller, struct config *config,
                                 struct snapshot *snapshot)
{
    int64_t now_ms = controller_now_ms(controller);
    int64_t jump_ms = controller->clock_offset_ms - controller->saved_offset_ms;
    struct core *core =
        core_new(config, controller->layout.is_shared ? 0 : geteuid(), snapshot, now_ms - jump_ms);

    if (jump_ms)
        core_clock_jumped(core, jump_ms);
    return core;
}

static int load_state(struct controller *controller, struct error *err)
{
    const char *dir = controller->layout.state_dir;
    AUTO(config) config = {0};
    AUTO(snapshot) snapshot = {0};

    if (daemon_lock_dir(dir, err) < 0 ||
        loading_read(&controller->layout, controller->conf, &config, err) < 0)
        return -1;
    if (access(controller->layout.restore_dir, F_OK) == 0)
        return error_set(err, EBUSY, "a restore of %s was cut short\nRun `berth restore` again.",
                         dir);

    struct store *store = store_open(dir, err);
    if (!store || store_load(store, &snapshot, err) < 0) {
        store_close(store);
        return -1;
    }
    log_info("starting with %s and %zu jobs; the last id is %" PRId64,
             config.path ?: "no configuration", snapshot.jobs.count, snapshot.last_job_id);
    vec_each (warning, &config.warnings)
        log_warning("%s", *warning);
    controller->core = controller_new_core(controller, &config, &snapshot);
    controller->gate = gate_new(controller, store, &controller->meter->figures.commit);
    return 0;
}

int controller_start(struct controller *controller, struct error *err)
{
    loop_init(&controller->loop);
    uv_idle_init(&controller->loop.uv, &controller->more_scheduling);
    uv_timer_init(&controller->loop.uv, &controller->rest);
    uv_timer_init(&controller->loop.uv, &controller->tick);
    uv_timer_init(&controller->loop.uv, &controller->clock_watch);
    controller->more_scheduling.data = controller->rest.data = controller->tick.data =
        controller->clock_watch.data = controller;
    uv_timer_start(&controller->clock_watch, on_clock_watch, CLOCK_WATCH_MS, CLOCK_WATCH_MS);

    controller->meter = meter_new(&controller->loop.uv, clock_wall_ms());
    controller->reload = reload_new(controller);
    controller->mailer = mailer_new(controller);
    controller->purger = purger_new(controller);
    controller->inquiries = inquiries_new(controller);
    controller->readings = readings_new(controller);
    if (load_state(controller, err) < 0 || !(controller->history = history_new(controller, err)) ||
        agents_start(controller, err) < 0 || !(controller->clients = clients_new(controller, err)))
        return -1;
    controller_settle(controller);
    return 0;
}

void controller_stop(struct controller *controller)
{
    gate_shut(controller->gate);
    history_shut(controller->history);
    purger_shut(controller->purger);
    mailer_shut(controller->mailer);
    reload_shut(controller->reload);
    loop_done(&controller->loop);
    clients_free(controller->clients);
    agents_free(controller->agents);
    port_free(controller->port);
    mailer_free(controller->mailer);
    reload_free(controller->reload);
    inquiries_free(controller->inquiries);
    readings_free(controller->readings);
    history_free(controller->history);
    purger_free(controller->purger);
    gate_free(controller->gate);
    meter_free(controller->meter);
    core_free(controller->core);
    free(controller->outage.cause);
}
