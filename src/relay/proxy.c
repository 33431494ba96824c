#include "relay/proxy.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <sys/stat.h>

#include "base/crash.h"
#include "base/str.h"
#include "relay/call.h"
#include "relay/mpi.h"
#include "relay/spoke.h"
#include "streams/handover.h"

enum {
    LAST_WORDS_MS = 1000
};

struct proxy {
    const struct relay_order *order;
    struct step_ready ready;
    struct run_request run;
    struct link supervisor;
    struct link srun;
    int stdio[LANE_COUNT]; /* to srun, until the streams take them */
    struct spoke *spoke;   /* NULL if srun is on this host */
    struct streams *streams;
    struct mpi mpi;
    bool is_over; /* the supervisor has said so, or has gone */
};

static void proxy_done(struct proxy *proxy)
{
    link_drain(&proxy->supervisor, LAST_WORDS_MS);
    mpi_done(&proxy->mpi);
    streams_free(proxy->streams);
    call_close_lanes(proxy->stdio);
    link_done(&proxy->srun);
    spoke_free(proxy->spoke);
    link_done(&proxy->supervisor);
    run_request_done(&proxy->run);
    step_ready_done(&proxy->ready);
}

static int reach_srun(struct proxy *proxy, struct error *err)
{
    const struct contact *contact = &proxy->order->contact;

    if (call_srun(contact->socket, proxy->stdio, err) < 0) {
        if (!contact->host)
            return error_wrap(err, "its srun did not answer");
        if (!(proxy->spoke = spoke_new(contact, &proxy->ready, proxy->stdio, err)))
            return -1;
    }
    for (size_t i = 0; i < LANE_MESSAGES; i++)
        fcntl(proxy->stdio[i], F_SETFL, O_NONBLOCK);
    proxy->srun.fd = fd_take(&proxy->stdio[LANE_MESSAGES]);
    crash_point("relay/before-ready");
    link_send(&proxy->srun, MSG_STEP_READY, &proxy->ready);
    return 0;
}

static void tell_user(struct proxy *proxy, const char *text)
{
    AUTO_FREE char *line = str_format("srun: error: %s: %s\n", proxy->ready.node, text);

    link_send(&proxy->srun, MSG_NOTICE, &(struct notice){line});
}

/* MpiDefault holds for every step, most of which have no use for it. */
static int start_mpi(struct proxy *proxy, struct ints *channels, struct error *err)
{
    proxy->mpi = (struct mpi){proxy->order, &proxy->ready, &proxy->srun};
    if (mpi_start(&proxy->mpi, &proxy->run, channels, err) == 0)
        return 0;
    if (proxy->order->contact.mpi || err->code != ELIBACC)
        return -1;
    tell_user(proxy, err->text);
    return 0;
}

/* A failure comes back from the supervisor, as the step's end. */
static void launch(struct proxy *proxy, struct run_request *run)
{
    AUTO(error) err = {0};
    AUTO(ints) channels = {0};

    proxy->run = TAKE(*run);
    crash_point("relay/before-launch");
    umask((mode_t)proxy->run.payload.umask);
    proxy->streams =
        streams_new(&proxy->run, (int[]){fd_take(&proxy->stdio[0]), fd_take(&proxy->stdio[1]),
                                         fd_take(&proxy->stdio[2])});
    if (start_mpi(proxy, &channels, &err) < 0)
        link_send(&proxy->supervisor, MSG_ERROR, &(struct refusal){err.code, err.text});
    else
        handover_run(proxy->supervisor.fd, proxy->streams, &proxy->ready, &proxy->run, &channels,
                     &err);
    vec_each (channel, &channels)
        fd_close_at(&(int){(int)*channel});
    crash_point("relay/after-launch");
}

static void hear_srun(struct proxy *proxy)
{
    link_flush(&proxy->srun);
    for (;;) {
        AUTO(message) message = {0};

        if (!link_receive(&proxy->srun, &message))
            return;
        if (message.type == MSG_RUN && !proxy->streams && !proxy->is_over)
            launch(proxy, message.body);
        else if (message.type == MSG_SIGNAL_STEP || message.type == MSG_ERROR)
            link_send(&proxy->supervisor, message.type, message.body);
        else if (message.type == MSG_RESIZE && proxy->streams)
            streams_resize(proxy->streams, message.body);
        else
            mpi_hear(&proxy->mpi, &message);
    }
}

static void check_files(struct proxy *proxy, struct step_end *end)
{
    AUTO(error) err = {0};

    streams_wind_up(proxy->streams);
    streams_flush(proxy->streams);
    if (streams_check(proxy->streams, &err) == 0)
        return;
    tell_user(proxy, err.text);
    end->exit = exit_status_worse(end->exit, (struct exit_status){.code = 1});
}

static void hear_supervisor(struct proxy *proxy)
{
    link_flush(&proxy->supervisor);
    for (;;) {
        AUTO(message) message = {0};

        if (!link_receive(&proxy->supervisor, &message))
            break;
        if (message.type == MSG_STEP_DONE && proxy->streams)
            check_files(proxy, message.body);
        crash_point_for("relay/before-passing-on", message_name(message.type));
        link_send(&proxy->srun, message.type, message.body);
        mpi_hear(&proxy->mpi, &message);
        proxy->is_over |= message.type == MSG_STEP_DONE;
    }
    proxy->is_over |= proxy->supervisor.fd < 0;
}

/* Closes each lane once all that it has to carry is in it. */
static void wind_up(struct proxy *proxy)
{
    call_close_lanes(proxy->stdio);
    if (proxy->streams)
        streams_wind_up(proxy->streams);
    if (proxy->streams && !streams_are_busy(proxy->streams))
        streams_free(TAKE(proxy->streams));
    if (!proxy->srun.unsent.length)
        link_done(&proxy->srun);
}

static void wait_for_events(const struct proxy *proxy, struct poll_set *set)
{
    poll_set_add(set, link_pollfd(&proxy->supervisor));
    poll_set_add(set, link_pollfd(&proxy->srun));
    mpi_watch(&proxy->mpi, set);
    if (proxy->streams)
        streams_watch(proxy->streams, set);
    if (proxy->spoke)
        spoke_watch(proxy->spoke, set);
    poll_set_wait(set);
}

static int take_turn(struct proxy *proxy, struct error *err)
{
    AUTO(poll_set) set = {0};

    wait_for_events(proxy, &set);
    if (proxy->spoke && spoke_move(proxy->spoke, &set, err) < 0)
        return -1;
    if (proxy->streams)
        streams_move(proxy->streams, &set);
    mpi_serve(&proxy->mpi, &set);
    hear_supervisor(proxy);
    hear_srun(proxy);
    if (proxy->is_over)
        wind_up(proxy);
    else if (proxy->srun.fd < 0)
        return error_set(err, ECONNREFUSED, "its srun did not answer: it went away");
    return 0;
}

static bool is_finished(const struct proxy *proxy)
{
    return proxy->is_over && !proxy->streams && proxy->srun.fd < 0 &&
           (!proxy->spoke || spoke_is_finished(proxy->spoke));
}

int proxy_run(int supervisor_fd, const struct relay_order *order, struct error *err)
{
    int own_fd = fcntl(supervisor_fd, F_DUPFD_CLOEXEC, 0);
    AUTO(proxy) proxy = {order, .supervisor.fd = own_fd, .srun.fd = -1, .stdio = {-1, -1, -1, -1}};
    int result = frame_expect(supervisor_fd, MSG_STEP_READY, &proxy.ready, -1, err)
                     ?: reach_srun(&proxy, err);

    while (result == 0 && !is_finished(&proxy))
        result = take_turn(&proxy, err);
    if (result < 0 && proxy.streams && err->code == ECONNREFUSED)
        link_send(&proxy.supervisor, MSG_SIGNAL_STEP,
                  &(struct step_signal){.signal = SIGKILL, .cause = STATE_CANCELLED});
    return result;
}
