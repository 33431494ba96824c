/* The HTTP server. It answers only GET and HEAD, and changes nothing. */
#pragma once

#include "web/site.h"

/* Takes the listening socket, and serves from threads of its own. */
struct server *server_new(struct site *site, int fd, bool is_on_loopback, struct error *err);
/* Waits for the requests in hand. */
void server_free(struct server *server);
