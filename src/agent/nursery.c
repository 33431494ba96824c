#include "agent/nursery.h"

#include <unistd.h>

#include "base/str.h"
#include "os/cgroup_own.h"
#include "os/socket.h"
#include "os/spawn.h"
#include "spool/order.h"

enum {
    SEND_TIMEOUT_MS = 1000
};

int nursery_init(struct nursery *nursery, const char *spool, pid_t anchor, struct error *err)
{
    AUTO_FREE char *own_dir = spawn_own_dir(err);

    *nursery = (struct nursery){.spool = spool, .anchor = anchor, .fd = -1};
    if (!own_dir)
        return -1;
    nursery->program = str_format("%s/berth-supervisor", own_dir);
    return 0;
}

void nursery_done(struct nursery *nursery)
{
    free(TAKE(nursery->program));
    fd_close_at(&nursery->fd);
    fence_cache_done(&nursery->filters);
}

/* One that was only slow still fills the orders that it has, and then leaves. */
static int replace(struct nursery *nursery, struct error *err)
{
    AUTO_FREE char *dir = str_format("%s/%*s", nursery->spool, ORDER_NAME_BYTES, "");
    char *argv[] = {nursery->program, dir, NULL};
    int ends[2];

    fd_close_at(&nursery->fd);
    if (socket_packet_pair(ends, SEND_TIMEOUT_MS, err) < 0)
        return -1;

    AUTO_CLOSE int ours = ends[0], theirs = ends[1];
    pid_t pid = spawn(&(struct spawn){argv, NULL, STDERR_FILENO, theirs}, err);
    if (pid < 0 || (nursery->anchor && cgroup_move_beside(pid, nursery->anchor, err) < 0))
        return -1;
    nursery->fd = fd_take(&ours);
    return 0;
}

int nursery_order(struct nursery *nursery, const char *dir, int listener_fd,
                  const struct fence *fence, struct error *err)
{
    /* A supervisor that gets no filter loads its own, and tells why if it cannot. */
    int filter_fd = fence ? fence_cache_load(&nursery->filters, fence) : -1;

    if (nursery->fd >= 0 && order_send(nursery->fd, dir, listener_fd, filter_fd, NULL) == 0)
        return 0;
    return replace(nursery, err) ?: order_send(nursery->fd, dir, listener_fd, filter_fd, err);
}
