#include "controller/requests.h"

#include <errno.h>
#include <inttypes.h>

#include "base/log.h"
#include "base/str.h"
#include "controller/agents.h"
#include "controller/clients.h"
#include "controller/gate.h"
#include "controller/history.h"
#include "controller/inquiries.h"
#include "controller/intake.h"
#include "controller/meter.h"
#include "controller/outage.h"
#include "controller/port.h"
#include "controller/readings.h"
#include "controller/reload.h"
#include "core/board.h"
#include "core/members.h"
#include "os/clock.h"
#include "os/host.h"

#define NO_ID UINT32_MAX /* which no user or group can have */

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

/* If all that it tells is on disk, it waits for no commit. */
static int answer_listing(const struct call *call, bool is_saved, struct message message)
{
    (is_saved ? clients_answer_early : clients_answer)(call->controller->clients, call->client_id,
                                                       message);
    return 0;
}

static void claim(const struct call *call, struct claimed what)
{
    clients_claim(call->controller->clients, call->client_id, what);
}

static int on_submit(const struct call *call, void *body, struct error *err)
{
    int64_t id;

    if (core_submit(call->core, call->caller, body, call->now_ms, &id, err) < 0)
        return -1;
    controller_schedule(call->controller, call->now_ms); /* the answer says if it has started */

    const struct job *job = core_job(call->core, id, NULL);
    if (!job_is_batch(job) && job->state == STATE_PENDING)
        claim(call, (struct claimed){id});
    return answer(call, message_copy(MSG_JOB, job));
}

static int on_add_step(const struct call *call, void *body, struct error *err)
{
    struct step_key key;

    if (core_add_step(call->core, call->caller, body, call->now_ms, &key, err) < 0)
        return -1;

    const struct step *step = core_step(call->core, key.job_id, key.id);
    if (step->state == STATE_PENDING)
        claim(call, (struct claimed){key.job_id, true, key.id});
    return answer(call, message_copy(MSG_STEP, step));
}

static int on_wait(const struct call *call, void *body, struct error *err)
{
    const struct wait_request *request = body;
    const struct job *job = core_job(call->core, request->job_id, err);

    if (!job)
        return -1;
    if (job->uid != call->caller.uid && core_check_operator(call->core, call->caller, err) < 0)
        return -1;
    if (core_job_is_over(call->core, job->id) ||
        (request->for_start && job->state != STATE_PENDING && job->reason != REASON_PROLOG))
        return answer(call, message_copy(MSG_JOB, job));
    if (request->owner)
        claim(call, (struct claimed){job->id});
    clients_wait(call->controller->clients, call->client_id, MSG_WAIT, request);
    return 0;
}

static int on_wait_step(const struct call *call, void *body, struct error *err)
{
    const struct wait_request *request = body;
    const struct job *job = core_job(call->core, request->job_id, NULL);

    if (job && job->uid != call->caller.uid &&
        core_check_operator(call->core, call->caller, err) < 0)
        return -1;
    if (!core_step(call->core, request->job_id, request->step_id))
        return error_set(err, EALREADY, "Job/step already completing or completed");
    if (request->owner)
        claim(call, (struct claimed){request->job_id, true, request->step_id});
    clients_wait(call->controller->clients, call->client_id, MSG_WAIT_STEP, request);
    return 0;
}

static int on_signal(const struct call *call, void *body, struct error *err)
{
    if (core_signal(call->core, call->caller, body, call->now_ms, err) < 0)
        return -1;
    return answer(call, (struct message){MSG_OK});
}

static int on_order_job(const struct call *call, void *body, struct error *err)
{
    if (core_order_job(call->core, call->caller, body, call->now_ms, err) < 0)
        return -1;
    return answer(call, (struct message){MSG_OK});
}

static int on_update_job(const struct call *call, void *body, struct error *err)
{
    if (core_update_job(call->core, call->caller, body, call->now_ms, err) < 0)
        return -1;
    return answer(call, (struct message){MSG_OK});
}

static int on_finish_job(const struct call *call, void *body, struct error *err)
{
    if (core_finish_job(call->core, call->caller, body, call->now_ms, err) < 0)
        return -1;
    return answer(call, (struct message){MSG_OK});
}

static int on_stat_step(const struct call *call, void *body, struct error *err)
{
    const struct step_key *key = body;
    const struct job *job = core_job(call->core, key->job_id, err);
    const struct step *step = core_step(call->core, key->job_id, key->id);

    if (!job)
        return -1;
    if (job->uid != call->caller.uid && core_check_operator(call->core, call->caller, NULL) < 0)
        return error_set(
            err, EPERM, "Access/permission denied\nonly its owner or an admin can look into a job");
    if (!step)
        return error_set(err, EALREADY, "Job/step already completing or completed");
    inquiries_ask(call->controller->inquiries, call->client_id, step);
    return 0;
}

static int on_show_script(const struct call *call, void *body, struct error *err)
{
    const struct job_ref *ref = body;
    const struct job *job = core_own_job(call->core, call->caller, ref->id, err);

    if (!job)
        return -1;
    if (!job_is_batch(job))
        return error_set(err, EINVAL, "Only batch jobs are accepted or processed");
    history_ask_script(call->controller->history, call->client_id, job->array.id ?: job->id);
    return 0;
}

static int on_test_submit(const struct call *call, void *body, struct error *err)
{
    struct forecast forecast = {0};

    if (core_test_submit(call->core, call->caller, body, call->now_ms, &forecast, err) < 0)
        return -1;
    return answer(call, message_take(MSG_FORECAST, &forecast));
}

static int on_explain_job(const struct call *call, void *body, struct error *err)
{
    struct explanation explanation = {0};

    if (core_explain(call->core, call->caller, body, call->now_ms, &explanation, err) < 0)
        return -1;
    return answer(call, message_take(MSG_EXPLANATION, &explanation));
}

static int on_get_standings(const struct call *call, void *body, struct error *err)
{
    struct standings standings = core_standings(call->core, call->caller, body, call->now_ms);

    (void)err;
    return answer(call, message_take(MSG_STANDINGS, &standings));
}

static int on_get_book(const struct call *call, void *body, struct error *err)
{
    struct book book = core_book(call->core, call->caller);

    (void)body, (void)err;
    return answer(call, message_take(MSG_BOOK, &book));
}

static int on_put_book(const struct call *call, void *body, struct error *err)
{
    if (core_put_book(call->core, call->caller, body, call->now_ms, err) < 0)
        return -1;
    return answer(call, (struct message){MSG_OK});
}

static int on_reset_usage(const struct call *call, void *body, struct error *err)
{
    if (core_reset_usage(call->core, call->caller, body, call->now_ms, err) < 0)
        return -1;
    return answer(call, (struct message){MSG_OK});
}

static int on_reserve(const struct call *call, void *body, struct error *err)
{
    struct reservation_request *request = body;

    if (core_change_reservation(call->core, call->caller, request, call->now_ms, err) < 0)
        return -1;
    return answer(call, message_copy(MSG_RESERVATIONS,
                                     &(struct reservation_list){{&request->reservation, 1}}));
}

static int on_get_reservations(const struct call *call, void *body, struct error *err)
{
    struct reservation_list list = core_list_reservations(call->core, call->caller);

    (void)body, (void)err;
    return answer(call, message_take(MSG_RESERVATIONS, &list));
}

/* Under PrivateData, it matches only the caller's own. */
static void prepare_filter(const struct call *call, struct job_query *query)
{
    struct job_filter *filter = &query->filter;
    bool wants_own = !filter->uids.count || ints_contain(&filter->uids, call->caller.uid);

    job_filter_prepare(filter);
    if (core_may_see(call->core, call->caller, PRIVATE_JOBS) &&
        (!query->is_for_usage || core_may_see(call->core, call->caller, PRIVATE_USAGE)))
        return;
    ints_done(&filter->uids);
    *vec_push(&filter->uids) = wants_own ? call->caller.uid : -1;
}

static int on_list_jobs(const struct call *call, void *body, struct error *err)
{
    struct job_query *query = body;

    (void)err;
    prepare_filter(call, query);
    if (query->with_forecasts && !query->from.after_id)
        core_forecast(call->core, call->now_ms);

    struct packed_page page = core_list_jobs(call->core, query);
    bool is_saved = query->filter.ids.count && !query->with_steps &&
                    gate_has_saved_jobs(call->controller->gate, &query->filter.ids);
    return answer_listing(call, is_saved, message_take(MSG_JOB_PAGE, &page));
}

static int on_list_history(const struct call *call, void *body, struct error *err)
{
    struct job_query *query = body;

    (void)err;
    prepare_filter(call, query);
    history_ask(call->controller->history, call->client_id, query);
    return 0;
}

static int on_list_nodes(const struct call *call, void *body, struct error *err)
{
    struct cluster_status cluster = core_cluster(call->core, body);

    (void)err;
    cluster.controller_host = host_short_name();
    cluster.own_node = str_copy(agents_node_of(call->controller->agents, call->caller.host));
    return answer_listing(call, gate_has_saved_nodes(call->controller->gate),
                          message_take(MSG_CLUSTER, &cluster));
}

static int on_get_board(const struct call *call, void *body, struct error *err)
{
    const struct board_query *query = body;
    const char *next;
    struct board page = core_board(call->core, call->caller, query->from, call->now_ms, &next);

    (void)err;
    readings_complete(call->controller->readings, call->client_id, &page, next);
    return 0;
}

/* Only the first page waits for the jobs, or a busy cluster's nodes would take many commits. */
static int on_page_nodes(const struct call *call, void *body, struct error *err)
{
    const struct node_query *query = body;
    struct node_page page = core_list_nodes(call->core, query, call->now_ms);

    (void)err;
    return answer_listing(call, query->after && gate_has_saved_nodes(call->controller->gate),
                          message_take(MSG_NODE_PAGE, &page));
}

static int on_update_nodes(const struct call *call, void *body, struct error *err)
{
    __auto_type update = call->caller.host ? core_update_own_node : core_update_nodes;

    if (update(call->core, call->caller, body, call->now_ms, err) < 0)
        return -1;
    return answer(call, (struct message){MSG_OK});
}

static int on_delete_nodes(const struct call *call, void *body, struct error *err)
{
    const struct name_list *list = body;

    if (core_delete_nodes(call->core, call->caller, &list->names, call->now_ms, err) < 0)
        return -1;
    agents_check_keys(call->controller->agents);
    return answer(call, (struct message){MSG_OK});
}

static int on_make_token(const struct call *call, void *body, struct error *err)
{
    struct token_request *request = body;
    AUTO(ticket) ticket = {0};
    AUTO(token)
    token = {.role = request->role, .names = TAKE(request->names), .max_uses = request->max_uses};

    if (request->life_ms)
        token.expires_ms = call->now_ms + MIN(request->life_ms, INT64_MAX / 2);
    if (core_check_admin(call->core, call->caller, err) < 0 ||
        port_fill_ticket(call->controller->port, request->host, &ticket, err) < 0 ||
        !(ticket.secret_key = key_new_secret(err)) ||
        !(token.key = key_public(ticket.secret_key, err)) ||
        core_add_token(call->core, call->caller, &token, call->now_ms, err) < 0)
        return -1;
    return answer(call, message_take(MSG_NOTICE, &(struct notice){ticket_format(&ticket)}));
}

static int on_list_registry(const struct call *call, void *body, struct error *err)
{
    struct registry registry;

    (void)body;
    if (core_list_registry(call->core, call->caller, &registry, err) < 0)
        return -1;
    return answer(call, message_take(MSG_REGISTRY, &registry));
}

static int on_revoke(const struct call *call, void *body, struct error *err)
{
    const struct name_list *list = body;

    if (core_revoke(call->core, call->caller, &list->names, call->now_ms, err) < 0)
        return -1;
    agents_check_keys(call->controller->agents);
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

static int on_get_statistics(const struct call *call, void *body, struct error *err)
{
    struct statistics statistics =
        meter_read(call->controller->meter, call->core, call->caller, call->now_ms);

    (void)body, (void)err;
    return answer(call, message_take(MSG_STATISTICS, &statistics));
}

static int on_reset_statistics(const struct call *call, void *body, struct error *err)
{
    (void)body;
    if (core_check_operator(call->core, call->caller, err) < 0)
        return -1;
    meter_reset(call->controller->meter, call->core, call->now_ms);
    return answer(call, (struct message){MSG_OK});
}

static handler_fn *const handlers[MSG_COUNT] = {
    [MSG_SUBMIT] = on_submit,
    [MSG_ADD_STEP] = on_add_step,
    [MSG_WAIT] = on_wait,
    [MSG_WAIT_STEP] = on_wait_step,
    [MSG_SIGNAL] = on_signal,
    [MSG_ORDER_JOB] = on_order_job,
    [MSG_UPDATE_JOB] = on_update_job,
    [MSG_FINISH_JOB] = on_finish_job,
    [MSG_STAT_STEP] = on_stat_step,
    [MSG_SHOW_SCRIPT] = on_show_script,
    [MSG_TEST_SUBMIT] = on_test_submit,
    [MSG_EXPLAIN_JOB] = on_explain_job,
    [MSG_GET_STANDINGS] = on_get_standings,
    [MSG_GET_BOOK] = on_get_book,
    [MSG_PUT_BOOK] = on_put_book,
    [MSG_RESET_USAGE] = on_reset_usage,
    [MSG_RESERVE] = on_reserve,
    [MSG_GET_RESERVATIONS] = on_get_reservations,
    [MSG_LIST_JOBS] = on_list_jobs,
    [MSG_LIST_HISTORY] = on_list_history,
    [MSG_LIST_NODES] = on_list_nodes,
    [MSG_PAGE_NODES] = on_page_nodes,
    [MSG_GET_BOARD] = on_get_board,
    [MSG_UPDATE_NODES] = on_update_nodes,
    [MSG_DELETE_NODES] = on_delete_nodes,
    [MSG_MAKE_TOKEN] = on_make_token,
    [MSG_LIST_REGISTRY] = on_list_registry,
    [MSG_REVOKE] = on_revoke,
    [MSG_RECONFIGURE] = on_reconfigure,
    [MSG_SHOW_CONFIG] = on_show_config,
    [MSG_GET_STATISTICS] = on_get_statistics,
    [MSG_RESET_STATISTICS] = on_reset_statistics,
};

/* Someone whom their host cannot vouch for may still ask these, and is told what is public. */
static const bool only_reads[MSG_COUNT] = {
    [MSG_EXPLAIN_JOB] = true,      [MSG_GET_STANDINGS] = true, [MSG_GET_BOOK] = true,
    [MSG_GET_RESERVATIONS] = true, [MSG_LIST_JOBS] = true,     [MSG_LIST_HISTORY] = true,
    [MSG_LIST_NODES] = true,       [MSG_PAGE_NODES] = true,    [MSG_SHOW_CONFIG] = true,
    [MSG_GET_STATISTICS] = true,   [MSG_GET_BOARD] = true,
};

bool requests_include(enum message_type type)
{
    return handlers[type] || type == MSG_ANONYMOUS;
}

/* A request is about a job if it is a job_ref, or has one or a `job_id`. */
static struct job_ref job_in(const struct core *core, const struct schema *schema,
                             const void *request)
{
    if (schema == &job_ref_schema)
        return job_ref_copy(request);
    schema_each (field, schema) {
        const void *value = field_in(field, request);
        const struct job *job = field->type == FIELD_INT && str_equal(field->name, "job_id")
                                    ? core_job(core, *(const int64_t *)value, NULL)
                                    : NULL;

        if (job)
            return job_ref_of(job);
        if (field->type == FIELD_RECORD && field->schema == &job_ref_schema)
            return job_ref_copy(value);
    }
    return (struct job_ref){0};
}

static int vouch(const struct core *core, struct caller *caller, enum message_type type,
                 const void *request, struct error *err)
{
    AUTO(job_ref) about = job_in(core, message_schema(type), request);

    return core_vouch(core, caller, &about, err);
}

static int dispatch_anonymous(struct call *call, const struct wrapping *wrapping, struct error *err)
{
    const char *text = wrapping->request ?: "";
    AUTO(message) request = {0};

    if (intake_decode(&request, text, strlen(text), err) < 0)
        return -1;
    if (!only_reads[request.type])
        return error_set(err, EPERM, "only a request that reads can be anonymous");
    call->caller = (struct caller){NO_ID, NO_ID, .host = call->caller.host};
    return handlers[request.type](call, request.body, err);
}

static int dispatch(struct call *call, struct message *request, struct error *err)
{
    if (outage_check(call->controller, request->type, err) < 0)
        return -1;
    if (request->type == MSG_ANONYMOUS)
        return dispatch_anonymous(call, request->body, err);
    /* A change to nodes has a rule of its own. */
    if (request->type != MSG_UPDATE_NODES &&
        vouch(call->core, &call->caller, request->type, request->body, err) < 0) {
        if (!only_reads[request->type])
            return -1;
        error_done(err);
        call->caller = (struct caller){NO_ID, NO_ID, .host = call->caller.host};
    }
    return handlers[request->type](call, request->body, err);
}

void requests_handle(struct controller *controller, int64_t client_id, struct caller caller,
                     struct message *request)
{
    struct call call = {controller, controller->core, client_id, caller,
                        controller_now_ms(controller)};
    int64_t start_us = clock_steady_us();
    AUTO(error) err = {0};

    if (dispatch(&call, request, &err) < 0)
        clients_refuse(controller->clients, client_id, &err);
    meter_add_request(controller->meter, request->type, caller, clock_steady_us() - start_us);
    log_detail("%s from user %" PRId64 " on %s: %s", message_name(request->type), caller.uid,
               caller.host ?: "this host", err.text ?: "accepted");
    controller_settle(controller);
}

/* Once it has started, its supervisor notices by itself that srun is gone. */
void requests_abandon(struct controller *controller, struct caller caller, struct claimed what)
{
    const struct job *job = core_job(controller->core, what.job_id, NULL);
    const struct step *step = core_step(controller->core, what.job_id, what.step_id);

    if (!job || controller->outage.cause ||
        (what.is_step ? !step || step->state != STATE_PENDING : job->state != STATE_PENDING))
        return;

    /* The bare id of an array's last task would be the whole array. */
    AUTO(signal_request) cancel = {job_ref_of(job), what.is_step, what.step_id};
    if (core_vouch(controller->core, &caller, &cancel.job, NULL) == 0)
        core_signal(controller->core, caller, &cancel, controller_now_ms(controller), NULL);
    controller_settle_soon(controller);
}
