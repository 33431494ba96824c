/* How the agent asks its nursery for a supervisor. */
#pragma once

#include "base/error.h"

enum {
    ORDER_NAME_BYTES = 64 /* for the name of any step's directory */
};

struct order {
    char name[ORDER_NAME_BYTES]; /* of the step's directory */
    /* Its control socket, which lives for as long as the order or its supervisor does. */
    int listener_fd;
    int filter_fd; /* its fence, loaded already; or -1 */
};

int order_send(int fd, const char *dir, int listener_fd, int filter_fd, struct error *err);
/* Fails with ECONNRESET once the agent has gone and no order is left. */
int order_receive(int fd, struct order *order, struct error *err);
void order_done(struct order *order);
