#include "agent/forwarding.h"

#include <errno.h>

#include "agent/admission.h"
#include "base/crash.h"
#include "net/desk.h"

enum {
    /* Long enough for a controller to restart, and to keep a command that retries from spinning. */
    HOLD_MS = 2000
};

struct request {
    int64_t connection;
    struct buf unsent; /* empty once the controller has it */
};

struct forwarding {
    struct agent *agent;
    struct desk *desk;
    VEC(struct request) in_hand; /* in order of connection */
    uv_timer_t hold;
};

static int compare_connection(const void *connection, const void *request)
{
    return COMPARE(*(const int64_t *)connection, ((const struct request *)request)->connection);
}

/* Returns whether the controller had it. */
static bool forget(struct forwarding *forwarding, int64_t connection)
{
    struct request *request = vec_find(&forwarding->in_hand, &connection, compare_connection);

    if (!request)
        return false;

    AUTO(buf) unsent = request->unsent;
    vec_remove(&forwarding->in_hand, (size_t)(request - forwarding->in_hand.items));
    return !unsent.length;
}

/* The code tells a command whether its request may have been carried out. */
static void refuse_all(struct forwarding *forwarding, bool sent)
{
    for (size_t i = forwarding->in_hand.count; i > 0; i--) {
        struct request request = forwarding->in_hand.items[i - 1];
        AUTO(error) err = {0};

        if (sent == (request.unsent.length > 0))
            continue;
        error_set(&err, sent ? ECONNRESET : ECONNREFUSED, "%s",
                  admission_obstacle(forwarding->agent->admission));
        forget(forwarding, request.connection);
        desk_refuse(forwarding->desk, request.connection, &err);
    }
}

static void on_hold_over(uv_timer_t *timer)
{
    refuse_all(timer->data, false);
}

static void pass_on(struct forwarding *forwarding, struct request *request)
{
    if (request->unsent.length)
        uplink_send(forwarding->agent->uplink, request->unsent.data, request->unsent.length);
    crash_point("agent/after-forwarding");
    buf_done(&request->unsent);
}

static void on_request(void *owner, const struct visitor *visitor, const char *text, size_t length)
{
    struct forwarding *forwarding = owner;
    struct request *request =
        vec_insert(&forwarding->in_hand,
                   vec_place(&forwarding->in_hand, &visitor->connection, compare_connection));

    request->connection = visitor->connection;
    message_enclose(&request->unsent, MSG_FORWARDED, visitor, text, length);
    if (!admission_obstacle(forwarding->agent->admission))
        pass_on(forwarding, request);
    else if (!uv_is_active((uv_handle_t *)&forwarding->hold))
        uv_timer_start(&forwarding->hold, on_hold_over, HOLD_MS, 0);
}

static void on_left(void *owner, int64_t connection)
{
    struct forwarding *forwarding = owner;

    forget(forwarding, connection);
    /* Also with nothing in hand, since it may have made a job that is still to start. */
    if (!admission_obstacle(forwarding->agent->admission))
        agent_send(forwarding->agent, MSG_VISITOR_LEFT, &(struct visitor){connection});
}

void forwarding_follow_link(struct forwarding *forwarding)
{
    if (!forwarding)
        return;
    if (admission_obstacle(forwarding->agent->admission)) {
        refuse_all(forwarding, true);
        return;
    }
    uv_timer_stop(&forwarding->hold);
    vec_each (request, &forwarding->in_hand)
        pass_on(forwarding, request);
}

void forwarding_answer(struct forwarding *forwarding, int64_t connection,
                       const struct enclosure *answer)
{
    if (forwarding && forget(forwarding, connection))
        desk_answer(forwarding->desk, connection, answer->text, answer->length);
}

struct forwarding *forwarding_new(struct agent *agent, struct error *err)
{
    static const struct desk_handlers handlers = {on_request, on_left};
    AUTO_FREE struct forwarding *forwarding = mem_zeroed(sizeof *forwarding);

    forwarding->agent = agent;
    forwarding->desk =
        desk_new(&agent->loop.uv, agent->layout.client_socket, &handlers, forwarding, err);
    if (!forwarding->desk)
        return NULL;
    uv_timer_init(&agent->loop.uv, &forwarding->hold);
    forwarding->hold.data = forwarding;
    return TAKE(forwarding);
}

void forwarding_free(struct forwarding *forwarding)
{
    if (!forwarding)
        return;
    desk_free(forwarding->desk);
    vec_each (request, &forwarding->in_hand)
        buf_done(&request->unsent);
    vec_free(&forwarding->in_hand);
    free(forwarding);
}
