#include "controller/reload.h"

#include "base/log.h"
#include "base/str.h"
#include "controller/clients.h"
#include "controller/loading.h"

enum {
    NODES_TIMEOUT_MS = 10 * 1000
};

struct reload {
    struct controller *controller;
    uv_signal_t hangup;
    uv_timer_t nodes_timeout;
    bool shut;
    bool wanted; /* a reading that is under way may have missed the change that it is wanted for */
    /* Clients, by what they wait for. */
    struct ints for_next_reading;
    struct ints for_reading;
    struct ints for_nodes;

    /* While `busy`, these belong to the thread that does the work. */
    bool busy;
    uv_work_t work;
    char *path;
    struct config config;
    struct error error;
};

static void answer_waiting(struct reload *reload)
{
    const struct config *config = core_config(reload->controller->core);

    vec_each (id, &reload->for_nodes)
        clients_answer(
            reload->controller->clients, *id,
            message_copy(MSG_CONFIG, &(struct config_report){.warnings = config->warnings}));
    ints_done(&reload->for_nodes);
    uv_timer_stop(&reload->nodes_timeout);
}

static void on_nodes_timeout(uv_timer_t *timer)
{
    answer_waiting(timer->data);
}

void reload_check_nodes(struct reload *reload)
{
    if (reload->for_nodes.count && core_nodes_are_current(reload->controller->core))
        answer_waiting(reload);
}

/* On a worker thread. */
static void read_files(uv_work_t *work)
{
    struct reload *reload = work->data;

    loading_read(&reload->controller->layout, reload->path, &reload->config, &reload->error);
}

static void apply(struct reload *reload, const struct ints *clients)
{
    log_info("the configuration has been read again");
    vec_each (warning, &reload->config.warnings)
        log_warning("%s", *warning);
    core_configure(reload->controller->core, &reload->config,
                   controller_now_ms(reload->controller));
    vec_each (id, clients)
        *vec_push(&reload->for_nodes) = *id;
    uv_timer_start(&reload->nodes_timeout, on_nodes_timeout, NODES_TIMEOUT_MS, 0);
    controller_settle(reload->controller);
}

static void start_if_wanted(struct reload *reload);

static void on_read(uv_work_t *work, int status)
{
    struct reload *reload = work->data;
    AUTO(ints) clients = TAKE(reload->for_reading);
    AUTO(error) err = TAKE(reload->error);

    (void)status;
    reload->busy = false;
    if (reload->shut)
        return;
    if (err.text) {
        error_hint(&err, "Nothing was changed: the configuration from before is still in force.");
        log_error("%s", err.text);
        vec_each (id, &clients)
            clients_refuse(reload->controller->clients, *id, &err);
    } else {
        apply(reload, &clients);
    }
    start_if_wanted(reload);
}

static void start_if_wanted(struct reload *reload)
{
    if (reload->busy || !TAKE(reload->wanted))
        return;
    reload->busy = true;
    reload->for_reading = TAKE(reload->for_next_reading);
    str_set(&reload->path, core_config(reload->controller->core)->path);
    uv_queue_work(&reload->controller->loop.uv, &reload->work, read_files, on_read);
}

void reload_ask(struct reload *reload, int64_t client_id)
{
    *vec_push(&reload->for_next_reading) = client_id;
    reload->wanted = true;
    start_if_wanted(reload);
}

static void on_hangup(uv_signal_t *handle, int signal)
{
    struct reload *reload = handle->data;

    (void)signal;
    reload->wanted = true;
    start_if_wanted(reload);
}

struct reload *reload_new(struct controller *controller)
{
    struct reload *reload = mem_zeroed(sizeof *reload);

    reload->controller = controller;
    uv_signal_init(&controller->loop.uv, &reload->hangup);
    uv_timer_init(&controller->loop.uv, &reload->nodes_timeout);
    reload->hangup.data = reload->nodes_timeout.data = reload->work.data = reload;
    uv_signal_start(&reload->hangup, on_hangup, SIGHUP);
    return reload;
}

void reload_shut(struct reload *reload)
{
    if (reload)
        reload->shut = true;
}

void reload_free(struct reload *reload)
{
    if (!reload)
        return;
    ints_done(&reload->for_next_reading);
    ints_done(&reload->for_nodes);
    config_done(&reload->config);
    free(reload->path);
    free(reload);
}
