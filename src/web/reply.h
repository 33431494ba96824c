/* HTTP answers, each with the headers that keep a browser to what the page is meant to do. */
#pragma once

#include <microhttpd.h>

#include "base/buf.h"

struct reply {
    unsigned status;
    struct MHD_Response *response;
};

/* Takes the body. */
struct reply reply_of(unsigned status, const char *type, struct buf *body);
struct reply reply_of_text(unsigned status, const char *format, ...) PRINTF_LIKE(2, 3);
/* Connections that are still sending it keep it for that long. */
void reply_done(struct reply *reply);

/* It can be sent any number of times. */
enum MHD_Result reply_send(const struct reply *reply, struct MHD_Connection *connection);
