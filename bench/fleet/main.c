/* `berth-fleet`: many simulated agents in one process, for bench/scale.py. */
#include <inttypes.h>
#include <signal.h>
#include <stdio.h>
#include <unistd.h>
#include <zmq.h>

#include "base/log.h"
#include "base/str.h"
#include "os/clock.h"
#include "os/rlimit.h"
#include "puppet.h"

#define USAGE                                                                                \
    "usage: berth-fleet TOKEN FIRST COUNT\n"                                                 \
    "Joins COUNT nodes, numbered from FIRST as in gpu00001. Each takes four descriptors.\n"  \
    "For each byte on its input, a pipe, it prints how many nodes are ready, and how many\n" \
    "launches and lost connections there have been. It stops at the end of the input.\n"

enum {
    COUNT_MAX = 20000,
    JOINING_MAX = 256,
    MUSTER_MS = 10,
    SOCKETS_EACH = 3, /* with the two ends of its monitor */
};

static void on_input(uv_poll_t *poll, int status, int events)
{
    struct fleet *fleet = poll->data;

    (void)status, (void)events;
    if (read(STDIN_FILENO, &(char){0}, 1) <= 0)
        uv_stop(poll->loop);
    else
        printf("%" PRId64 " %" PRId64 " %" PRId64 "\n", fleet->ready, fleet->launches,
               fleet->losses);
    fflush(stdout);
}

struct muster {
    struct fleet *fleet;
    int64_t next, end;
    VEC(struct puppet *) puppets;
    struct error *err;
};

static void on_muster(uv_timer_t *timer)
{
    struct muster *muster = timer->data;
    struct fleet *fleet = muster->fleet;

    while (muster->next < muster->end && !muster->err->text &&
           (int64_t)muster->puppets.count < fleet->ready + JOINING_MAX)
        *vec_push(&muster->puppets) = puppet_new(fleet, muster->next++, muster->err);
    if (muster->err->text)
        uv_stop(timer->loop);
    if (muster->next == muster->end)
        uv_timer_stop(timer);
}

static int run(struct fleet *fleet, int64_t first, int64_t count, struct error *err)
{
    struct muster muster = {fleet, first, first + count, .err = err};
    uv_timer_t timer = {.data = &muster};
    uv_poll_t input = {.data = fleet};

    loop_init(&fleet->loop);
    if (uv_poll_init(&fleet->loop.uv, &input, STDIN_FILENO) < 0) {
        error_set(err, EINVAL, "the input has to be a pipe");
    } else {
        uv_poll_start(&input, UV_READABLE, on_input);
        uv_timer_init(&fleet->loop.uv, &timer);
        uv_timer_start(&timer, on_muster, 0, MUSTER_MS);
        uv_run(&fleet->loop.uv, UV_RUN_DEFAULT);
    }
    loop_done(&fleet->loop);
    vec_each (puppet, &muster.puppets)
        puppet_free(*puppet);
    vec_free(&muster.puppets);
    return err->text ? -1 : 0;
}

int main(int argc, char **argv)
{
    struct fleet fleet = {.born_ms = clock_wall_ms()};
    AUTO(error) err = {0};
    int64_t first, count;

    if (argc != 4 || !str_to_int(argv[2], 0, INT32_MAX, &first) ||
        !str_to_int(argv[3], 1, COUNT_MAX, &count)) {
        fputs(USAGE, stderr);
        return 2;
    }
    signal(SIGPIPE, SIG_IGN);
    srand48(first);
    rlimit_raise_open_files();
    fleet.context = zmq_ctx_new();
    zmq_ctx_set(fleet.context, ZMQ_MAX_SOCKETS, (int)count * SOCKETS_EACH);

    int result = ticket_parse(argv[1], &fleet.token, &err) ?: run(&fleet, first, count, &err);
    if (result < 0)
        log_error("%s", err.text);
    zmq_ctx_term(fleet.context);
    ticket_done(&fleet.token);
    return result < 0;
}
