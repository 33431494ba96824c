#include "controller/requests.h"

#include <errno.h>

#include "controller/clients.h"
#include "controller/history.h"
#include "controller/reload.h"
#include "os/clock.h"

struct call {
    struct controller *controller;
    struct core *core;
    int64_t client_id;
    struct caller caller;
    int64_t now_ms;
};

/* On success it has answered, or has arranged for an answer. */
typedef int handler_fn(const struct call *call, void *body, struct error *err);

static int answer(const struct call *call, struct message message)
{
    clients_answer(call->controller->clients, call->client_id, message);
    return 0;
}

static int on_submit(const struct call *call, void *body, struct error *err)
{
    int64_t id;

    if (core_submit(call->core, call->caller, body, call->now_ms, &id, err) < 0)
        return -1;
    core_schedule(call->core, call->now_ms); /* so that the answer says whether it has started */
    return answer(call, message_copy(MSG_JOB, core_job(call->core, id, NULL)));
}

static int on_add_step(const struct call *call, void *body, struct error *err)
{
    struct step_key key;

    if (core_add_step(call->core, call->caller, body, call->now_ms, &key, err) < 0)
        return -1;
    return answer(call, message_copy(MSG_STEP, core_step(call->core, key.job_id, key.id)));
}

static int on_wait(const struct call *call, void *body, struct error *err)
{
    const struct wait_request *request = body;
    const struct job *job = core_job(call->core, request->job_id, err);

    if (!job)
        return -1;
    if (state_is_final(job->state))
        return answer(call, message_copy(MSG_JOB, job));
    clients_wait(call->controller->clients, call->client_id, MSG_WAIT, request);
    return 0;
}

static int on_wait_step(const struct call *call, void *body, struct error *err)
{
    const struct wait_request *request = body;

    if (!core_step(call->core, request->job_id, request->step_id))
        return error_set(err, EALREADY, "Job/step already completing or completed");
    clients_wait(call->controller->clients, call->client_id, MSG_WAIT_STEP, request);
    return 0;
}

static int on_signal(const struct call *call, void *body, struct error *err)
{
    if (core_signal(call->core, call->caller, body, call->now_ms, err) < 0)
        return -1;
    return answer(call, (struct message){MSG_OK});
}

static int on_hold(const struct call *call, void *body, struct error *err)
{
    if (core_hold(call->core, call->caller, body, call->now_ms, err) < 0)
        return -1;
    return answer(call, (struct message){MSG_OK});
}

static int on_list_jobs(const struct call *call, void *body, struct error *err)
{
    struct job_query *query = body;

    (void)err;
    job_filter_prepare(&query->filter);
    struct job_page page = core_list_jobs(call->core, query);
    return answer(call, message_take(MSG_JOB_PAGE, &page));
}

static int on_list_history(const struct call *call, void *body, struct error *err)
{
    struct job_query *query = body;

    (void)err;
    job_filter_prepare(&query->filter);
    history_ask(call->controller->history, call->client_id, query);
    return 0;
}

static int on_list_nodes(const struct call *call, void *body, struct error *err)
{
    struct cluster_status cluster = core_list_nodes(call->core);

    (void)body, (void)err;
    return answer(call, message_take(MSG_CLUSTER, &cluster));
}

static int on_update_nodes(const struct call *call, void *body, struct error *err)
{
    if (core_update_nodes(call->core, call->caller, body, call->now_ms, err) < 0)
        return -1;
    return answer(call, (struct message){MSG_OK});
}

static int on_reconfigure(const struct call *call, void *body, struct error *err)
{
    (void)body;
    if (core_check_admin(call->core, call->caller, err) < 0)
        return -1;
    reload_ask(call->controller->reload, call->client_id);
    return 0;
}

static int on_show_config(const struct call *call, void *body, struct error *err)
{
    const struct config *config = core_config(call->core);

    (void)body, (void)err;
    return answer(
        call, message_copy(MSG_CONFIG, &(struct config_report){config->listing, config->warnings}));
}

static handler_fn *const handlers[MSG_COUNT] = {
    [MSG_SUBMIT] = on_submit,
    [MSG_ADD_STEP] = on_add_step,
    [MSG_WAIT] = on_wait,
    [MSG_WAIT_STEP] = on_wait_step,
    [MSG_SIGNAL] = on_signal,
    [MSG_HOLD] = on_hold,
    [MSG_LIST_JOBS] = on_list_jobs,
    [MSG_LIST_HISTORY] = on_list_history,
    [MSG_LIST_NODES] = on_list_nodes,
    [MSG_UPDATE_NODES] = on_update_nodes,
    [MSG_RECONFIGURE] = on_reconfigure,
    [MSG_SHOW_CONFIG] = on_show_config,
};

void requests_handle(struct controller *controller, int64_t client_id, struct caller caller,
                     struct message *request)
{
    struct call call = {controller, controller->core, client_id, caller, clock_wall_ms()};
    handler_fn *handler = handlers[request->type];
    AUTO(error) err = {0};

    if (!handler)
        error_set(&err, ENOSYS, "that message is not a request");
    if (!handler || handler(&call, request->body, &err) < 0)
        clients_refuse(controller->clients, client_id, &err);
    controller_settle(controller);
}

/* Once it has started, its supervisor notices by itself that srun is gone. */
void requests_abandon(struct controller *controller, struct caller caller, enum message_type type,
                      const struct wait_request *wait)
{
    bool of_step = type == MSG_WAIT_STEP;
    const struct job *job = core_job(controller->core, wait->job_id, NULL);
    const struct step *step = core_step(controller->core, wait->job_id, wait->step_id);
    struct signal_request cancel = {wait->job_id, of_step, wait->step_id};

    if (of_step ? step && step->state == STATE_PENDING : job && job->state == STATE_PENDING) {
        core_signal(controller->core, caller, &cancel, clock_wall_ms(), NULL);
        controller_settle(controller);
    }
}
