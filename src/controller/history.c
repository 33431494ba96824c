#include "controller/history.h"

#include "controller/clients.h"
#include "controller/gate.h"

struct question {
    int64_t client_id;
    struct message request; /* LIST_HISTORY or SHOW_SCRIPT */
};

static void question_done(struct question *question)
{
    message_done(&question->request);
}

struct history {
    struct controller *controller;
    VEC(struct question) waiting;
    bool shut;

    /* While `busy`, these belong to the thread that does the work. */
    bool busy;
    uv_work_t work;
    struct store *reader;
    struct question current;
    struct message answer;
    struct error error;
};

static struct message read_page(struct store *reader, const struct job_query *query,
                                struct error *err)
{
    struct packed_page page = {0};

    store_history(reader, query, &page, err);
    return message_take(MSG_JOB_PAGE, &page);
}

static struct message read_script(struct store *reader, const struct job_ref *ref,
                                  struct error *err)
{
    AUTO(payload) payload = {0};

    store_load_payload(reader, ref->id, &payload, err);
    return message_copy(MSG_SCRIPT, &(struct payload){payload.script});
}

/* On a worker thread. */
static void read_answer(uv_work_t *work)
{
    struct history *history = work->data;
    const struct message *request = &history->current.request;

    history->answer = request->type == MSG_SHOW_SCRIPT
                          ? read_script(history->reader, request->body, &history->error)
                          : read_page(history->reader, request->body, &history->error);
}

static void start_next(struct history *history);

static void on_answer_read(uv_work_t *work, int status)
{
    struct history *history = work->data;
    struct clients *clients = history->controller->clients;
    AUTO(question) asked = TAKE(history->current);
    AUTO(message) answer = TAKE(history->answer);
    AUTO(error) err = TAKE(history->error);

    (void)status;
    history->busy = false;
    if (history->shut)
        return;
    if (err.text)
        clients_refuse(clients, asked.client_id, &err);
    else
        clients_answer(clients, asked.client_id, TAKE(answer));
    start_next(history);
}

static void start_next(struct history *history)
{
    if (history->busy || !history->waiting.count)
        return;
    history->current = history->waiting.items[0];
    vec_remove(&history->waiting, 0);
    history->busy = true;
    uv_queue_work(&history->controller->loop.uv, &history->work, read_answer, on_answer_read);
}

static void on_past_gate(void *owner, int64_t client_id, struct message *message)
{
    struct history *history = owner;

    *vec_push(&history->waiting) = (struct question){client_id, TAKE(*message)};
    start_next(history);
}

void history_ask(struct history *history, int64_t client_id, struct job_query *query)
{
    gate_send(history->controller->gate, (struct outgoing){on_past_gate, history, client_id,
                                                           message_take(MSG_LIST_HISTORY, query)});
}

void history_ask_script(struct history *history, int64_t client_id, int64_t job_id)
{
    gate_send(history->controller->gate,
              (struct outgoing){on_past_gate, history, client_id,
                                message_copy(MSG_SHOW_SCRIPT, &(struct job_ref){job_id})});
}

struct history *history_new(struct controller *controller, struct error *err)
{
    struct store *reader = store_open_reader(controller->layout.state_dir, err);

    if (!reader)
        return NULL;

    struct history *history = mem_zeroed(sizeof *history);
    history->controller = controller;
    history->reader = reader;
    history->work.data = history;
    return history;
}

void history_shut(struct history *history)
{
    if (history)
        history->shut = true;
}

void history_free(struct history *history)
{
    if (!history)
        return;
    vec_each (question, &history->waiting)
        question_done(question);
    vec_free(&history->waiting);
    store_close(history->reader);
    free(history);
}
