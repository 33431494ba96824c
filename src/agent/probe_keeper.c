#include "agent/probe_keeper.h"

#include "base/str.h"

enum {
    PING_S = 3,
    SILENCE_LIMIT_S = 10,
    DOUBLINGS_MAX = 4,
    PROVEN_S = 60,
    LINGERING_MAX = 3, /* more would only queue behind them in the driver */
};

static int back_off(const struct probe_keeper *keeper, int seconds)
{
    return seconds << MIN(keeper->losses, DOUBLINGS_MAX);
}

static void retire(struct probe_keeper *keeper)
{
    if (keeper->probe) {
        probe_link_kill(keeper->probe);
        *vec_push(&keeper->killed) = TAKE(keeper->probe);
    }
    keeper->has_answered = false;
    keeper->age_s = keeper->silent_s = 0;
}

static void lose(struct probe_keeper *keeper, const char *why)
{
    retire(keeper);
    keeper->losses++;
    keeper->handlers->lost(keeper->owner, why);
}

static void on_message(void *owner, struct message *message)
{
    struct probe_keeper *keeper = owner;

    keeper->silent_s = 0;
    keeper->has_answered |= message->type == MSG_GPU_SURVEY;
    keeper->handlers->message(keeper->owner, message);
}

static void on_ended(void *owner)
{
    lose(owner, "died");
}

static void bury(struct probe_keeper *keeper)
{
    for (size_t i = keeper->killed.count; i-- > 0;) {
        if (!probe_link_lingers(keeper->killed.items[i])) {
            probe_link_close(keeper->killed.items[i]);
            vec_remove(&keeper->killed, i);
        }
    }
}

int probe_keeper_start(struct probe_keeper *keeper, enum autodetect mode, struct error *err)
{
    static const struct probe_handlers handlers = {on_message, on_ended};
    struct probe_link *probe = NULL;

    bury(keeper);
    if (keeper->killed.count < LINGERING_MAX &&
        !(probe = probe_link_open(keeper->loop, mode, &handlers, keeper, err)))
        return -1;
    retire(keeper);
    keeper->probe = probe;
    keeper->mode = mode;
    return 0;
}

/* A driver may be slow to start rather than hung, so each new probe is given longer. */
static void check_pulse(struct probe_keeper *keeper)
{
    int limit_s = keeper->has_answered ? SILENCE_LIMIT_S : back_off(keeper, SILENCE_LIMIT_S);

    if (keeper->has_answered && keeper->age_s >= PROVEN_S)
        keeper->losses = 0;
    if (++keeper->silent_s >= limit_s) {
        AUTO_FREE char *why = str_format("did not answer within %d s", limit_s);

        lose(keeper, why);
    } else if (keeper->silent_s == PING_S) {
        probe_link_ping(keeper->probe);
    }
}

static void replace(struct probe_keeper *keeper)
{
    AUTO(error) err = {0};

    if (keeper->killed.count >= LINGERING_MAX || keeper->age_s < back_off(keeper, 1) / 2)
        return;
    if (probe_keeper_start(keeper, keeper->mode, &err) < 0) {
        error_wrap(&err, "cannot be started");
        lose(keeper, err.text);
    }
}

void probe_keeper_tick(struct probe_keeper *keeper)
{
    bury(keeper);
    keeper->age_s = MIN(keeper->age_s + 1, PROVEN_S);
    if (keeper->probe)
        check_pulse(keeper);
    else
        replace(keeper);
}

void probe_keeper_done(struct probe_keeper *keeper)
{
    probe_link_close(keeper->probe);
    vec_each (probe, &keeper->killed)
        probe_link_close(*probe);
    vec_free(&keeper->killed);
}
