#include "controller/history.h"

#include "controller/clients.h"
#include "controller/gate.h"

struct question {
    int64_t client_id;
    struct job_query query;
};

static void question_done(struct question *question)
{
    job_query_done(&question->query);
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
    struct job_page page;
    struct error error;
};

/* On a worker thread. */
static void read_page(uv_work_t *work)
{
    struct history *history = work->data;

    store_history(history->reader, &history->current.query, &history->page, &history->error);
}

static void start_next(struct history *history);

static void on_page_read(uv_work_t *work, int status)
{
    struct history *history = work->data;
    struct clients *clients = history->controller->clients;
    AUTO(question) asked = TAKE(history->current);
    AUTO(job_page) page = TAKE(history->page);
    AUTO(error) err = TAKE(history->error);

    (void)status;
    history->busy = false;
    if (history->shut)
        return;
    if (err.text)
        clients_refuse(clients, asked.client_id, &err);
    else
        clients_answer(clients, asked.client_id, message_take(MSG_JOB_PAGE, &page));
    start_next(history);
}

static void start_next(struct history *history)
{
    if (history->busy || !history->waiting.count)
        return;
    history->current = history->waiting.items[0];
    vec_remove(&history->waiting, 0);
    history->busy = true;
    uv_queue_work(&history->controller->loop.uv, &history->work, read_page, on_page_read);
}

static void on_past_gate(void *owner, int64_t client_id, struct message *message)
{
    struct history *history = owner;

    *vec_push(&history->waiting) =
        (struct question){client_id, TAKE(*(struct job_query *)message->body)};
    start_next(history);
}

void history_ask(struct history *history, int64_t client_id, struct job_query *query)
{
    gate_send(history->controller->gate, (struct outgoing){on_past_gate, history, client_id,
                                                           message_take(MSG_LIST_HISTORY, query)});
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
