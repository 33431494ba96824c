#include "web/reply.h"

#include "base/str.h"

static const struct {
    const char *name;
    const char *value;
} headers[] = {
    {"Content-Security-Policy",
     "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; "
     "base-uri 'none'; form-action 'none'; frame-ancestors 'none'; "
     "require-trusted-types-for 'script'; trusted-types 'none'"},
    {"X-Content-Type-Options", "nosniff"},
    {"Cross-Origin-Resource-Policy", "same-origin"},
    {"Referrer-Policy", "no-referrer"},
    {"Cache-Control", "no-store"},
    {"Allow", "GET, HEAD"},
};

struct reply reply_of(unsigned status, const char *type, struct buf *body)
{
    size_t length = body->length;
    struct MHD_Response *response =
        MHD_create_response_from_buffer(length, buf_take(body), MHD_RESPMEM_MUST_FREE);

    if (!response)
        abort(); /* out of memory */
    MHD_add_response_header(response, "Content-Type", type);
    for (size_t i = 0; i < COUNT_OF(headers); i++)
        MHD_add_response_header(response, headers[i].name, headers[i].value);
    return (struct reply){status, response};
}

struct reply reply_of_text(unsigned status, const char *format, ...)
{
    AUTO_FREE char *text = STR_FORMAT_ARGS(format);
    struct buf body = {0};

    buf_printf(&body, "%s\n", text);
    return reply_of(status, "text/plain; charset=utf-8", &body);
}

void reply_done(struct reply *reply)
{
    if (reply->response)
        MHD_destroy_response(TAKE(reply->response));
}

enum MHD_Result reply_send(const struct reply *reply, struct MHD_Connection *connection)
{
    return MHD_queue_response(connection, reply->status, reply->response);
}
