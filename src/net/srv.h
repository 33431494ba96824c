/* DNS's SRV records. */
#pragma once

#include "base/mem.h"

/*
 * The host of the record with the lowest priority, and its port; NULL if there is none. `service`
 * is tried in each of the resolver's search domains. This blocks for as long as the resolver takes.
 */
char *srv_look_up(const char *service, int64_t *port);
