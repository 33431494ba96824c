#include "controller/inquiries.h"

#include "base/str.h"
#include "controller/agents.h"
#include "controller/clients.h"
#include "os/clock.h"

enum {
    PATIENCE_MS = 3000
};

struct inquiry {
    int64_t client_id;
    struct step_key key;
    int64_t deadline_ms;
    struct step_usage answer;
};

struct inquiries {
    struct controller *controller;
    VEC(struct inquiry) open; /* the oldest is first */
    uv_timer_t timer;
};

static void on_timer(uv_timer_t *timer);

static void answer_those_due(struct inquiries *inquiries)
{
    for (size_t i = inquiries->open.count; i > 0; i--) {
        struct inquiry *inquiry = &inquiries->open.items[i - 1];

        if (inquiry->answer.silent.count && clock_until(inquiry->deadline_ms))
            continue;
        clients_answer(inquiries->controller->clients, inquiry->client_id,
                       message_take(MSG_STEP_USAGE, &inquiry->answer));
        vec_remove(&inquiries->open, i - 1);
    }
    if (inquiries->open.count)
        uv_timer_start(&inquiries->timer, on_timer,
                       (uint64_t)clock_until(inquiries->open.items[0].deadline_ms), 0);
}

static void on_timer(uv_timer_t *timer)
{
    answer_those_due(timer->data);
}

void inquiries_ask(struct inquiries *inquiries, int64_t client_id, const struct step *step)
{
    struct inquiry *inquiry = vec_push(&inquiries->open);

    *inquiry = (struct inquiry){client_id, step->key, clock_steady_ms() + PATIENCE_MS};
    bitmap_each (index, &step->live_on) {
        const char *node = step->grants.items[index].node;

        strv_add(&inquiry->answer.silent, node);
        agents_send(inquiries->controller->agents, node, MSG_MEASURE_STEP, &step->key);
    }
    answer_those_due(inquiries);
}

static void note(struct step_usage *answer, const char *node, const struct node_usage *report)
{
    for (size_t i = 0; i < answer->silent.count; i++) {
        if (str_equal(answer->silent.items[i], node)) {
            struct node_usage *kept = vec_push(&answer->nodes);

            *kept = node_usage_copy(report);
            str_move(&kept->node, answer->silent.items[i]);
            vec_remove(&answer->silent, i);
            return;
        }
    }
}

void inquiries_hear(struct inquiries *inquiries, const char *node, const struct node_usage *report)
{
    vec_each (inquiry, &inquiries->open)
        if (step_key_equal(&inquiry->key, &report->key))
            note(&inquiry->answer, node, report);
    answer_those_due(inquiries);
}

struct inquiries *inquiries_new(struct controller *controller)
{
    struct inquiries *inquiries = mem_zeroed(sizeof *inquiries);

    inquiries->controller = controller;
    uv_timer_init(&controller->loop.uv, &inquiries->timer);
    inquiries->timer.data = inquiries;
    return inquiries;
}

void inquiries_free(struct inquiries *inquiries)
{
    if (!inquiries)
        return;
    vec_each (inquiry, &inquiries->open)
        step_usage_done(&inquiry->answer);
    vec_free(&inquiries->open);
    free(inquiries);
}
