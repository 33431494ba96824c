#include "controller/readings.h"

#include "base/str.h"
#include "controller/agents.h"
#include "controller/clients.h"
#include "os/clock.h"

enum {
    PERIOD_MIN_MS = 900, /* the probe samples each second */
    NODES_PER_SECOND = 500,
    PATIENCE_MS = 1000,
    STALE_MS = 10 * 1000, /* for so long a slow node's last answer stands in for its next */
    UNWANTED_MS = 10 * 60 * 1000,
    WAITING_MAX = 64, /* pages; any more are answered with what is known */
    REPORT_MAX_BYTES = 256 << 10,
};

/* Its times are on the steady clock. */
struct source {
    char *node;
    int64_t asked_ms;
    bool owes;    /* an answer */
    bool is_late; /* it left the question before unanswered, so nobody waits for it */
    struct gpu_readings latest;
};

struct waiting_page {
    int64_t client_id;
    struct board board;
    char *next;
    int64_t deadline_ms;
    size_t settled; /* so many of its nodes need no more waiting for */
};

struct readings {
    struct controller *controller;
    VEC(struct source *) sources;   /* in the board's order, so that new ones are mostly last */
    VEC(struct waiting_page) pages; /* the oldest is first */
    uv_timer_t timer;
    int64_t swept_ms;
};

static int compare_node(const void *node, const void *source)
{
    return strverscmp(node, (*(struct source *const *)source)->node);
}

static struct source *find(const struct readings *readings, const char *node)
{
    struct source **found = vec_find(&readings->sources, node, compare_node);

    return found ? *found : NULL;
}

static void source_free(struct source *source)
{
    gpu_readings_done(&source->latest);
    free(source->node);
    free(source);
}

/* So that the names of nodes that have gone do not pile up. */
static void sweep(struct readings *readings, int64_t now_ms)
{
    size_t kept = 0;

    if (now_ms - readings->swept_ms < UNWANTED_MS)
        return;
    vec_each (source, &readings->sources) {
        struct source *taken = TAKE(*source);

        if (taken->asked_ms < readings->swept_ms)
            source_free(taken);
        else
            readings->sources.items[kept++] = taken;
    }
    readings->sources.count = kept;
    readings->swept_ms = now_ms;
}

static void ask(struct readings *readings, const char *node, int64_t period_ms, int64_t now_ms)
{
    struct source *source = find(readings, node);

    if (source &&
        now_ms - source->asked_ms < (source->owes ? MAX(period_ms, PATIENCE_MS) : period_ms))
        return;
    if (!source) {
        source = mem_zeroed(sizeof *source);
        source->node = str_copy(node);
        *vec_insert(&readings->sources, vec_place(&readings->sources, node, compare_node)) = source;
    }
    if (source->owes || now_ms - source->asked_ms > period_ms + STALE_MS)
        gpu_readings_done(&source->latest);
    source->is_late = source->owes;
    source->owes = true;
    source->asked_ms = now_ms;
    agents_send(readings->controller->agents, node, MSG_READ_GPUS, &(struct nothing){0});
}

static bool is_ready(const struct readings *readings, struct waiting_page *page)
{
    for (; page->settled < page->board.nodes.count; page->settled++) {
        const struct source *source = find(readings, page->board.nodes.items[page->settled].name);

        if (source && source->owes && !source->is_late &&
            clock_until(source->asked_ms + PATIENCE_MS) && clock_until(page->deadline_ms))
            return false;
    }
    return true;
}

static void waiting_page_done(struct waiting_page *page)
{
    board_done(&page->board);
    free(page->next);
}

static void answer(const struct readings *readings, struct waiting_page *page)
{
    vec_each (node, &page->board.nodes) {
        const struct source *source = node->responding ? find(readings, node->name) : NULL;

        if (source)
            board_take_readings(node, &source->latest);
    }

    struct board_page packed = board_pack(&page->board, page->next);
    clients_answer(readings->controller->clients, page->client_id,
                   message_take(MSG_BOARD_PAGE, &packed));
}

static void on_timer(uv_timer_t *timer);

static void answer_those_ready(struct readings *readings)
{
    for (size_t i = readings->pages.count; i > 0; i--) {
        if (!is_ready(readings, &readings->pages.items[i - 1]))
            continue;

        AUTO(waiting_page) page = readings->pages.items[i - 1];
        vec_remove(&readings->pages, i - 1);
        answer(readings, &page);
    }
    if (readings->pages.count)
        uv_timer_start(&readings->timer, on_timer,
                       (uint64_t)clock_until(readings->pages.items[0].deadline_ms), 0);
    else
        uv_timer_stop(&readings->timer);
}

static void on_timer(uv_timer_t *timer)
{
    answer_those_ready(timer->data);
}

void readings_complete(struct readings *readings, int64_t client_id, struct board *page,
                       const char *next)
{
    int64_t now_ms = clock_steady_ms();
    int64_t period_ms = MAX(page->node_count * 1000 / NODES_PER_SECOND, PERIOD_MIN_MS);

    sweep(readings, now_ms);
    vec_each (node, &page->nodes)
        if (node->responding && node->gpus.count)
            ask(readings, node->name, period_ms, now_ms);

    int64_t deadline_ms = now_ms + (readings->pages.count < WAITING_MAX ? PATIENCE_MS : 0);
    *vec_push(&readings->pages) =
        (struct waiting_page){client_id, TAKE(*page), str_copy(next), deadline_ms};
    answer_those_ready(readings);
}

void readings_hear(struct readings *readings, const char *node, struct gpu_readings *report)
{
    struct source *source = find(readings, node);

    if (!source || !TAKE(source->owes))
        return;
    gpu_readings_done(&source->latest);
    if (record_size(&gpu_readings_schema, report) <= REPORT_MAX_BYTES)
        source->latest = TAKE(*report);
    answer_those_ready(readings);
}

struct readings *readings_new(struct controller *controller)
{
    struct readings *readings = mem_zeroed(sizeof *readings);

    readings->controller = controller;
    uv_timer_init(&controller->loop.uv, &readings->timer);
    readings->timer.data = readings;
    return readings;
}

void readings_free(struct readings *readings)
{
    if (!readings)
        return;
    vec_each (source, &readings->sources)
        source_free(*source);
    vec_each (page, &readings->pages)
        waiting_page_done(page);
    vec_free(&readings->sources);
    vec_free(&readings->pages);
    free(readings);
}
