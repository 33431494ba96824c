#include "cli/srun/door.h"

#include <errno.h>
#include <inttypes.h>
#include <unistd.h>

#include "base/str.h"
#include "client/client.h"
#include "conf/conf.h"
#include "os/host.h"
#include "os/layout.h"
#include "os/socket.h"
#include "os/spawn.h"
#include "os/tcp.h"

/* Any 256 random bits are a secret CURVE key. */
static char *new_key(void)
{
    AUTO_FREE char *high = host_random_id();
    AUTO_FREE char *low = host_random_id();

    return str_format("%s%s", high, low);
}

static struct port_range allowed_ports(const char *run_dir)
{
    AUTO_FREE char *path = str_format("%s/" LAYOUT_CONF_NAME, run_dir);
    AUTO(settings) settings = {0};

    conf_read_setting(path, "SrunPortRange", &settings);
    return settings.srun.ports;
}

static int open_port(struct door *door, struct error *err)
{
    AUTO_FREE char *run_dir = layout_find_run_dir();
    AUTO_FREE char *host = layout_read_address(run_dir);
    struct contact *contact = &door->contact;

    if (!host)
        return 0;

    struct port_range ports = allowed_ports(run_dir);
    door->port_fd = tcp_listen(host, ports.first, ports.last, &contact->port, err);
    if (door->port_fd >= 0) {
        contact->host = TAKE(host);
        contact->hub_key = new_key();
        contact->relay_key = new_key();
        return 0;
    }
    if (err->code == EADDRINUSE && ports.first)
        return error_hint(err,
                          "Each srun takes a port, and all of SrunPortRange=%" PRId64 "-%" PRId64
                          " are taken.",
                          ports.first, ports.last);
    if (err->code != EADDRNOTAVAIL)
        return -1;
    error_done(err); /* an interface is down, which need not keep steps from this host's nodes */
    return 0;
}

int door_open(struct door *door, const char *mpi, struct error *err)
{
    AUTO_FREE char *id = host_random_id();

    door->contact = (struct contact){str_format("@berth-srun-%s", id), .mpi = str_copy(mpi)};
    if ((door->socket_fd = socket_listen(door->contact.socket, 0, err)) < 0)
        return -1;
    return open_port(door, err);
}

void door_shut(struct door *door)
{
    fd_close_at(&door->socket_fd);
    fd_close_at(&door->port_fd);
}

void door_dismiss_hub(struct door *door)
{
    fd_close_at(&door->hub_fd);
}

void door_done(struct door *door)
{
    door_shut(door);
    door_dismiss_hub(door);
    contact_done(&door->contact);
}

void door_watch(const struct door *door, struct poll_set *set)
{
    poll_set_add(set, (struct pollfd){door->socket_fd, POLLIN});
    poll_set_add(set, (struct pollfd){door->port_fd, POLLIN});
    poll_set_add(set, (struct pollfd){door->hub_fd, POLLIN});
}

static int start_hub(struct door *door, struct error *err)
{
    AUTO_FREE char *dir = spawn_own_dir(err);
    int ends[2];

    if (!dir || socket_pair(ends, err) < 0)
        return -1;

    AUTO_CLOSE int theirs = ends[1], port_fd = fd_take(&door->port_fd);
    AUTO_FREE char *program = str_format("%s/berth-relay", dir);
    door->hub_fd = ends[0];
    if (spawn(&(struct spawn){(char *[]){program, "hub", NULL}, NULL, -1, theirs}, err) < 0 ||
        frame_send(door->hub_fd, MSG_RELAY, &(struct relay_order){door->contact}, err) < 0)
        return -1;
    return socket_send_fds(door->hub_fd, &port_fd, 1, err);
}

/* Anyone can connect to an abstract socket, and a caller will be given our environment. */
static int admit(const struct door *door, struct parts *parts, struct error *err)
{
    AUTO_CLOSE int fd = accept4(door->socket_fd, NULL, NULL, SOCK_CLOEXEC);
    AUTO(message) first = {0};
    struct ucred peer;

    if (fd < 0)
        return errno == EMFILE ? error_sys(err, "cannot take the call of another node") : 0;
    if (socket_peer(fd, &peer, NULL) < 0 || (peer.uid != 0 && peer.uid != geteuid()) ||
        frame_receive(fd, &first, CLIENT_TIMEOUT_MS, NULL) < 0 ||
        (first.type != MSG_STEP_READY && first.type != MSG_RELAYED))
        return 0;

    struct part *part = parts_add(parts, fd_take(&fd));
    part->is_relayed = first.type == MSG_RELAYED;
    if (part->is_relayed)
        return socket_receive_fds(part->link.fd, part->stdio, 3, 3, err);
    part->ready = TAKE(*(struct step_ready *)first.body);
    return 0;
}

int door_answer(struct door *door, const struct poll_set *set, struct parts *parts,
                struct error *err)
{
    /* The hub speaks only to say why it cannot go on. */
    if ((poll_set_events(set, door->hub_fd) && frame_expect(door->hub_fd, MSG_OK, NULL, 0, err)) ||
        (poll_set_events(set, door->port_fd) && start_hub(door, err) < 0))
        return error_wrap(err, "cannot relay to other hosts");
    return poll_set_events(set, door->socket_fd) ? admit(door, parts, err) : 0;
}
