#include "spool/order.h"

#include <string.h>

#include "base/mem.h"
#include "os/socket.h"

int order_send(int fd, const char *dir, int listener_fd, int filter_fd, struct error *err)
{
    char *name = basename(dir);

    return socket_send_packet(fd, (struct iovec){name, strlen(name)},
                              (int[]){listener_fd, filter_fd}, filter_fd < 0 ? 1 : 2, err);
}

int order_receive(int fd, struct order *order, struct error *err)
{
    struct order received = {0};
    int fds[] = {-1, -1};

    if (socket_receive_packet(fd, (struct iovec){received.name, sizeof received.name - 1}, fds,
                              COUNT_OF(fds), err) < 0)
        return -1;
    received.listener_fd = fds[0];
    received.filter_fd = fds[1];
    *order = received;
    return 0;
}

void order_done(struct order *order)
{
    fd_close_at(&order->listener_fd);
    fd_close_at(&order->filter_fd);
}
