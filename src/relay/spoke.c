#include "relay/spoke.h"

#include <errno.h>
#include <inttypes.h>
#include <zmq.h>

#include "os/clock.h"
#include "os/tcp.h"
#include "relay/call.h"

enum {
    FIRST_CONTACT_MS = 60 * 1000,
    STRANGERS_MAX = 3,
};

struct spoke {
    const struct contact *contact;
    int64_t node;
    int64_t patience_ms; /* 0: endless */
    struct wire wire;
    struct tunnel tunnel;
    int64_t connections; /* on which the hub has proved itself */
    bool is_connected;   /* by TCP, to whoever has the port */
    bool is_proved;
    int strangers;   /* connections in a row that ended without proof: another has the port now */
    int64_t lost_ms; /* when to give up, on the steady clock; 0 for never */
    int knock_fd;    /* ZeroMQ does not say why it cannot connect, so this finds out */
};

struct spoke *spoke_new(const struct contact *contact, const struct step_ready *ready,
                        int fds[LANE_COUNT], struct error *err)
{
    struct spoke *spoke = mem_zeroed(sizeof *spoke);
    int ours[LANE_COUNT] = {-1, -1, -1, -1};
    int made = call_make_lanes(ours, fds, LANE_COUNT, err);

    *spoke = (struct spoke){contact,
                            ready->node_index,
                            ready->settings.node_timeout_ms,
                            .tunnel = tunnel_new(ours),
                            .lost_ms = clock_steady_ms() + FIRST_CONTACT_MS,
                            .knock_fd = -1};
    if (made == 0 && wire_connect(&spoke->wire, contact, err) == 0)
        return spoke;
    spoke_free(spoke);
    return NULL;
}

void spoke_free(struct spoke *spoke)
{
    if (!spoke)
        return;
    fd_close_at(&spoke->knock_fd);
    tunnel_done(&spoke->tunnel);
    wire_done(&spoke->wire);
    free(spoke);
}

void spoke_watch(const struct spoke *spoke, struct poll_set *set)
{
    poll_set_add(set, (struct pollfd){spoke->knock_fd, POLLOUT});
    if (!spoke->is_connected)
        poll_set_limit(set, clock_until(spoke->lost_ms));
    tunnel_watch(&spoke->tunnel, set);
    wire_watch(&spoke->wire, set);
}

static void note_proof(struct spoke *spoke)
{
    spoke->connections++;
    spoke->is_proved = true;
    spoke->strangers = 0;
    spoke->lost_ms = 0;
    tunnel_rewind(&spoke->tunnel);
}

static void note_disconnection(struct spoke *spoke)
{
    if (!spoke->is_proved)
        spoke->strangers++;
    else if (spoke->patience_ms)
        spoke->lost_ms = clock_steady_ms() + spoke->patience_ms;
    spoke->is_connected = spoke->is_proved = false;
}

static void note_event(struct spoke *spoke, int event)
{
    if (event == ZMQ_EVENT_CONNECTED)
        spoke->is_connected = true;
    if (event == ZMQ_EVENT_HANDSHAKE_SUCCEEDED)
        note_proof(spoke);
    if (event == ZMQ_EVENT_DISCONNECTED)
        note_disconnection(spoke);
    if (event == ZMQ_EVENT_CONNECT_RETRIED) {
        fd_close_at(&spoke->knock_fd);
        spoke->knock_fd = tcp_connect(spoke->contact->host, spoke->contact->port, NULL);
    }
}

static int check_srun(struct spoke *spoke, const struct poll_set *set, struct error *err)
{
    const struct contact *contact = spoke->contact;
    AUTO_CLOSE int knock_fd =
        poll_set_events(set, spoke->knock_fd) ? fd_take(&spoke->knock_fd) : -1;

    if (tcp_outcome(knock_fd) == ECONNREFUSED || spoke->strangers >= STRANGERS_MAX)
        return error_set(err, ECONNREFUSED,
                         "its srun is no longer at port %" PRId64 " of %s, or a firewall says so",
                         contact->port, contact->host);
    if (!spoke->is_connected && clock_until(spoke->lost_ms) == 0)
        return error_set(err, ETIMEDOUT,
                         "cannot reach its srun at port %" PRId64 " of %s; if a firewall is in the "
                         "way, open a range of ports and name it in SrunPortRange",
                         contact->port, contact->host);
    return 0;
}

static void receive_all(struct spoke *spoke)
{
    for (bool more = true; more;) {
        AUTO(packet) packet = {0};

        if ((more = wire_receive(&spoke->wire, &packet)))
            tunnel_accept(&spoke->tunnel, &packet.segment, &packet.bytes);
    }
}

static void send_all(struct spoke *spoke)
{
    struct segment segment;
    struct buf bytes;

    while (spoke->is_proved && tunnel_next(&spoke->tunnel, &segment, &bytes)) {
        segment.node = spoke->node;
        segment.connection = spoke->connections;
        wire_send(&spoke->wire, NULL, &segment, &bytes);
    }
}

int spoke_move(struct spoke *spoke, const struct poll_set *set, struct error *err)
{
    if (check_srun(spoke, set, err) < 0)
        return -1;
    for (int event; (event = wire_next_event(&spoke->wire));)
        note_event(spoke, event);
    receive_all(spoke);
    tunnel_move(&spoke->tunnel, set);
    send_all(spoke);
    return 0;
}

bool spoke_is_finished(const struct spoke *spoke)
{
    return tunnel_is_delivered(&spoke->tunnel);
}
