#include "controller/purger.h"

#include <inttypes.h>

#include "base/log.h"
#include "base/str.h"
#include "controller/gate.h"
#include "os/clock.h"

enum {
    ROUND_INTERVAL_MS = 60 * 60 * 1000
};

struct purger {
    struct controller *controller;
    uv_timer_t timer;
    int64_t age_ms; /* 0: never */
    bool in_round;
    bool shut;
    int64_t purged; /* in this round */

    /* While a search is under way, these belong to the thread that does it. */
    uv_work_t work;
    struct store *reader;
    int64_t round_age_ms;
    struct purge_search search;
    int result;
    struct error error;
};

/* On a worker thread. */
static void find_slice(uv_work_t *work)
{
    struct purger *purger = work->data;

    if (!purger->reader)
        purger->reader = store_open_reader(purger->controller->layout.state_dir, &purger->error);
    purger->result =
        purger->reader ? store_find_old(purger->reader, &purger->search, &purger->error) : -1;
}

static void on_due(uv_timer_t *timer);
static void on_found(uv_work_t *work, int status);

static void seek(struct purger *purger)
{
    uv_queue_work(&purger->controller->loop.uv, &purger->work, find_slice, on_found);
}

static void end_round(struct purger *purger)
{
    if (purger->error.text)
        log_warning("cannot look for old jobs to purge, until the next hour: %s",
                    purger->error.text);
    if (purger->purged)
        log_info("purged %" PRId64 " job%s from history, by PurgeJobAfter", purger->purged,
                 str_plural(purger->purged));
    error_done(&purger->error);
    ints_done(&purger->search.found);
    store_close(TAKE(purger->reader));
    purger->in_round = false;
    if (purger->age_ms)
        uv_timer_start(&purger->timer, on_due,
                       purger->age_ms == purger->round_age_ms ? ROUND_INTERVAL_MS : 0, 0);
}

static void on_committed(void *owner, int64_t count, struct message *message)
{
    struct purger *purger = owner;

    (void)message;
    purger->purged += count;
    if (!purger->shut)
        seek(purger);
}

static void on_withheld(void *owner, int64_t count, struct message *message)
{
    (void)count, (void)message;
    end_round(owner);
}

static void on_found(uv_work_t *work, int status)
{
    struct purger *purger = work->data;
    struct ints *found = &purger->search.found;

    (void)status;
    if (purger->shut)
        return;
    /* An admin who corrects the setting stops the round at once. */
    if (purger->result <= 0 || purger->age_ms != purger->round_age_ms ||
        purger->controller->outage.cause) {
        end_round(purger);
        return;
    }
    core_purge_history(purger->controller->core, found);
    gate_send(
        purger->controller->gate,
        (struct outgoing){on_committed, purger, (int64_t)found->count, {MSG_OK}, on_withheld});
    ints_done(found);
}

static void on_due(uv_timer_t *timer)
{
    struct purger *purger = timer->data;

    if (!purger->age_ms)
        return;
    purger->in_round = true;
    purger->purged = 0;
    purger->round_age_ms = purger->age_ms;
    purger->search = (struct purge_search){clock_wall_ms() - purger->age_ms};
    seek(purger);
}

void purger_follow_config(struct purger *purger)
{
    int64_t age_ms = core_config(purger->controller->core)->settings.purge_age_ms;

    if (age_ms != purger->age_ms && !purger->in_round && !purger->shut)
        uv_timer_start(&purger->timer, on_due, 0, 0);
    purger->age_ms = age_ms;
}

struct purger *purger_new(struct controller *controller)
{
    struct purger *purger = mem_zeroed(sizeof *purger);

    purger->controller = controller;
    uv_timer_init(&controller->loop.uv, &purger->timer);
    purger->timer.data = purger->work.data = purger;
    return purger;
}

void purger_shut(struct purger *purger)
{
    if (purger)
        purger->shut = true;
}

void purger_free(struct purger *purger)
{
    if (!purger)
        return;
    error_done(&purger->error);
    ints_done(&purger->search.found);
    store_close(purger->reader);
    free(purger);
}
