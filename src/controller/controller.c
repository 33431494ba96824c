#include "controller/controller.h"

#include <inttypes.h>
#include <unistd.h>

#include "base/log.h"
#include "controller/agents.h"
#include "controller/clients.h"
#include "controller/gate.h"
#include "controller/history.h"
#include "controller/loading.h"
#include "controller/reload.h"
#include "os/clock.h"
#include "os/daemon.h"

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

void controller_settle(struct controller *controller)
{
    int64_t now_ms = clock_wall_ms();

    if (core_schedule(controller->core, now_ms))
        uv_idle_start(&controller->more_scheduling, on_more_scheduling);
    else
        uv_idle_stop(&controller->more_scheduling);
    tick(controller, now_ms);
    agents_update_setups(controller->agents);
    reload_check_nodes(controller->reload);

    AUTO(effects) effects = core_take_effects(controller->core);
    vec_each (effect, &effects)
        carry_out(controller, effect);
}

static int load_state(struct controller *controller, const char *conf, struct error *err)
{
    const char *dir = controller->layout.state_dir;
    AUTO(config) config = {0};
    AUTO(snapshot) snapshot = {0};

    if (daemon_lock_dir(dir, err) < 0 || loading_read(&controller->layout, conf, &config, err) < 0)
        return -1;

    struct store *store = store_open(dir, err);
    if (!store || store_load(store, &snapshot, err) < 0) {
        store_close(store);
        return -1;
    }
    log_info("starting with %s and %zu jobs; the last id is %" PRId64,
             config.path ?: "no configuration", snapshot.jobs.count, snapshot.last_job_id);
    vec_each (warning, &config.warnings)
        log_warning("%s", *warning);
    controller->core = core_new(&config, geteuid(), &snapshot, clock_wall_ms());
    controller->gate = gate_new(&controller->loop.uv, controller->core, store);
    return 0;
}

int controller_start(struct controller *controller, const char *conf, struct error *err)
{
    loop_init(&controller->loop);
    uv_idle_init(&controller->loop.uv, &controller->more_scheduling);
    uv_timer_init(&controller->loop.uv, &controller->tick);
    controller->more_scheduling.data = controller->tick.data = controller;

    controller->reload = reload_new(controller);
    if (load_state(controller, conf, err) < 0 ||
        !(controller->history = history_new(controller, err)) ||
        agents_start(controller, err) < 0 || !(controller->clients = clients_new(controller, err)))
        return -1;
    controller_settle(controller);
    return 0;
}

void controller_stop(struct controller *controller)
{
    gate_shut(controller->gate);
    history_shut(controller->history);
    reload_shut(controller->reload);
    loop_done(&controller->loop);
    clients_free(controller->clients);
    agents_free(controller->agents);
    reload_free(controller->reload);
    history_free(controller->history);
    gate_free(controller->gate);
    core_free(controller->core);
}
