#include "controller/controller.h"

#include <inttypes.h>
#include <unistd.h>

#include "base/log.h"
#include "controller/agents.h"
#include "controller/clients.h"
#include "controller/conf_copy.h"
#include "controller/gate.h"
#include "controller/history.h"
#include "os/clock.h"
#include "os/daemon.h"

static void on_more_scheduling(uv_idle_t *idle)
{
    controller_settle(idle->data);
}

static void on_forgetting(uv_timer_t *timer)
{
    controller_settle(timer->data);
}

static void carry_out(struct controller *controller, struct effect *effect)
{
    switch (effect->kind) {
    case EFFECT_LAUNCH:
        agents_launch(controller->agents, effect->node, &effect->job, &effect->step);
        break;
    case EFFECT_SIGNAL:
        agents_signal(controller->agents, effect->node, &effect->signal);
        break;
    case EFFECT_STEP_ENDED:
        clients_step_ended(controller->clients, &effect->step);
        break;
    case EFFECT_JOB_ENDED:
        clients_job_ended(controller->clients, &effect->job);
        break;
    }
}

static void forget_old_jobs(struct controller *controller, int64_t now_ms)
{
    if (uv_is_active((uv_handle_t *)&controller->forgetting))
        return;

    int64_t next_ms = core_forget(controller->core, now_ms);
    if (next_ms)
        uv_timer_start(&controller->forgetting, on_forgetting, (uint64_t)(next_ms - now_ms), 0);
}

void controller_settle(struct controller *controller)
{
    int64_t now_ms = clock_wall_ms();

    if (core_schedule(controller->core, now_ms))
        uv_idle_start(&controller->more_scheduling, on_more_scheduling);
    else
        uv_idle_stop(&controller->more_scheduling);
    forget_old_jobs(controller, now_ms);

    AUTO(effects) effects = core_take_effects(controller->core);
    vec_each (effect, &effects)
        carry_out(controller, effect);
}

static int load_state(struct controller *controller, struct error *err)
{
    const char *dir = controller->layout.state_dir;
    AUTO(snapshot) snapshot = {0};
    struct store *store = daemon_lock_dir(dir, err) < 0 ? NULL : store_open(dir, err);

    if (!store || store_load(store, &snapshot, err) < 0) {
        store_close(store);
        return -1;
    }
    log_info("starting with %zu jobs; the last id is %" PRId64, snapshot.jobs.count,
             snapshot.last_job_id);
    controller->core = core_new(&controller->config, geteuid(), &snapshot, clock_wall_ms());
    controller->gate = gate_new(&controller->loop.uv, controller->core, store);
    return 0;
}

int controller_start(struct controller *controller, struct error *err)
{
    loop_init(&controller->loop);
    uv_idle_init(&controller->loop.uv, &controller->more_scheduling);
    uv_timer_init(&controller->loop.uv, &controller->forgetting);
    controller->more_scheduling.data = controller->forgetting.data = controller;

    if (conf_copy_write(controller->layout.conf, &controller->config.settings, err) < 0 ||
        load_state(controller, err) < 0 || !(controller->history = history_new(controller, err)) ||
        agents_start(controller, err) < 0 || !(controller->clients = clients_new(controller, err)))
        return -1;
    controller_settle(controller);
    return 0;
}

void controller_stop(struct controller *controller)
{
    gate_shut(controller->gate);
    history_shut(controller->history);
    loop_done(&controller->loop);
    clients_free(controller->clients);
    agents_free(controller->agents);
    history_free(controller->history);
    gate_free(controller->gate);
    core_free(controller->core);
}
