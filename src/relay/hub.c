#include "relay/hub.h"

#include "base/crash.h"
#include "os/socket.h"
#include "relay/call.h"
#include "relay/wire.h"

struct peer {
    struct tunnel tunnel;
    struct buf address;
    int64_t connection; /* 0 until it has called */
};

struct hub {
    const struct contact *contact;
    int channel_fd; /* -1 once srun has closed it */
    struct wire wire;
    VEC(struct peer) peers; /* by node */
};

static void hub_done(struct hub *hub)
{
    vec_each (peer, &hub->peers) {
        if (peer->connection)
            tunnel_done(&peer->tunnel);
        buf_done(&peer->address);
    }
    vec_free(&hub->peers);
    wire_done(&hub->wire);
}

static int accept_packet(struct hub *hub, struct packet *packet, struct error *err)
{
    const struct segment *segment = &packet->segment;
    int fds[LANE_COUNT];

    if (segment->node < 0 || segment->node >= NODES_MAX || segment->connection < 1)
        return 0;
    while (hub->peers.count <= (size_t)segment->node)
        vec_push(&hub->peers);

    struct peer *peer = &hub->peers.items[segment->node];
    if (!peer->connection) {
        if (call_srun(hub->contact->socket, fds, err) < 0)
            return -1;
        peer->tunnel = tunnel_new(fds);
        crash_point("relay/hub-after-call");
    }
    if (segment->connection > peer->connection) {
        peer->connection = segment->connection;
        buf_done(&peer->address);
        peer->address = TAKE(packet->sender);
        tunnel_rewind(&peer->tunnel);
    }
    tunnel_accept(&peer->tunnel, segment, &packet->bytes);
    return 0;
}

static int receive_all(struct hub *hub, struct error *err)
{
    wire_admit(&hub->wire);
    for (;;) {
        AUTO(packet) packet = {0};

        if (!wire_receive(&hub->wire, &packet))
            return 0;
        if (accept_packet(hub, &packet, err) < 0)
            return -1;
    }
}

static void serve_peer(struct hub *hub, struct peer *peer, const struct poll_set *set)
{
    struct segment segment;
    struct buf bytes;

    if (hub->channel_fd < 0)
        tunnel_abandon(&peer->tunnel);
    tunnel_move(&peer->tunnel, set);
    while (tunnel_next(&peer->tunnel, &segment, &bytes))
        wire_send(&hub->wire, &peer->address, &segment, &bytes);
}

static int take_turn(struct hub *hub, struct error *err)
{
    AUTO(poll_set) set = {0};

    poll_set_add(&set, (struct pollfd){hub->channel_fd, POLLIN});
    vec_each (peer, &hub->peers)
        if (peer->connection)
            tunnel_watch(&peer->tunnel, &set);
    wire_watch(&hub->wire, &set);
    poll_set_wait(&set);

    if (poll_set_events(&set, hub->channel_fd))
        hub->channel_fd = -1;
    if (receive_all(hub, err) < 0)
        return -1;
    vec_each (peer, &hub->peers)
        if (peer->connection)
            serve_peer(hub, peer, &set);
    return 0;
}

static bool is_needed(const struct hub *hub)
{
    vec_each (peer, &hub->peers)
        if (peer->connection && !tunnel_is_closed(&peer->tunnel))
            return true;
    return hub->channel_fd >= 0;
}

int hub_run(int channel_fd, const struct contact *contact, struct error *err)
{
    AUTO(hub) hub = {contact, channel_fd};
    int port_fd;

    if (socket_receive_fds(channel_fd, &port_fd, 1, 1, err) < 0 ||
        wire_listen(&hub.wire, contact, port_fd, err) < 0)
        return -1;
    while (is_needed(&hub))
        if (take_turn(&hub, err) < 0)
            return -1;
    return 0;
}
