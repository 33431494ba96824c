#include "web/server.h"

#include <inttypes.h>
#include <strings.h>

#include "base/str.h"
#include "os/address.h"
#include "web/files.h"
#include "web/shelf.h"

#define JSON "application/json"
#define METRICS "text/plain; version=0.0.4; charset=utf-8"

enum {
    CONNECTIONS_MAX = 256,
    SILENCE_MAX_S = 20,
    STACK_BYTES = 1 << 20,
};

// clang-format off
static const struct document_kind kinds[] = {
    {"/api/board", document_board,   JSON,    1000},
    {"/api/queue", document_queue,   JSON,    1000},
    {"/api/job",   document_job,     JSON,    1000,  "id",   INT64_MAX},
    {"/api/why",   document_why,     JSON,    5000,  "id",   INT64_MAX},
    {"/api/hours", document_hours,   JSON,    10000, "days", 31},
    {"/metrics",   document_metrics, METRICS, 1000},
};

static const struct {
    const char *ending;
    const char *type;
} file_types[] = {
    {".html", "text/html; charset=utf-8"},
    {".css",  "text/css; charset=utf-8"},
    {".js",   "text/javascript; charset=utf-8"},
    {".svg",  "image/svg+xml"},
};
// clang-format on

struct server {
    struct site *site;
    bool is_on_loopback;
    struct MHD_Daemon *daemon;
    struct shelf shelves[COUNT_OF(kinds)];
};

/* Any site can point a name of its own at 127.0.0.1, and its scripts could then read ours. */
static bool names_loopback(struct MHD_Connection *connection)
{
    const char *header = MHD_lookup_connection_value(connection, MHD_HEADER_KIND, "Host");
    AUTO_FREE char *host = header ? address_split(header, &(int64_t){0}) : NULL;

    return host && (address_is_loopback(host) || strcasecmp(host, "localhost") == 0);
}

static enum MHD_Result send_once(struct MHD_Connection *connection, struct reply made)
{
    AUTO(reply) reply = made;

    return reply_send(&reply, connection);
}

static const char *type_of(const char *name)
{
    for (size_t i = 0; i < COUNT_OF(file_types); i++)
        if (str_equal(strrchr(name, '.'), file_types[i].ending))
            return file_types[i].type;
    return "application/octet-stream";
}

static struct reply reply_of_file(const char *path)
{
    const char *name = str_equal(path, "/") ? "index.html" : str_after(path, "/");
    struct buf body = {0};

    for (const struct page_file *file = page_files; file->name; file++) {
        if (str_equal(file->name, name)) {
            buf_add(&body, file->bytes, file->length);
            return reply_of(MHD_HTTP_OK, type_of(file->name), &body);
        }
    }
    return reply_of_text(MHD_HTTP_NOT_FOUND, "The page is at /, and the metrics are at /metrics.");
}

static enum MHD_Result serve_document(struct server *server, size_t index,
                                      struct MHD_Connection *connection)
{
    const struct document_kind *kind = &kinds[index];
    int64_t number = 0;

    if (kind->parameter &&
        !str_to_int(MHD_lookup_connection_value(connection, MHD_GET_ARGUMENT_KIND, kind->parameter)
                        ?: "",
                    1, kind->most, &number))
        return send_once(connection, reply_of_text(MHD_HTTP_BAD_REQUEST,
                                                   "Add ?%s=N, with N from 1 to %" PRId64 ".",
                                                   kind->parameter, kind->most));
    return shelf_serve(&server->shelves[index], kind, server->site, number, connection);
}

// NOLINTBEGIN(readability-non-const-parameter): the library's type
static enum MHD_Result on_request(void *context, struct MHD_Connection *connection,
                                  const char *path, const char *method, const char *version,
                                  const char *upload, size_t *upload_length, void **progress)
// NOLINTEND(readability-non-const-parameter)
{
    struct server *server = context;

    (void)version, (void)upload;
    if (server->is_on_loopback && !names_loopback(connection))
        return send_once(connection, reply_of_text(MHD_HTTP_FORBIDDEN,
                                                   "On loopback, only the host names localhost, "
                                                   "127.0.0.1 and [::1] are served.\nHave a proxy "
                                                   "send one of those as Host."));
    if (!str_equal(method, "GET") && !str_equal(method, "HEAD"))
        return send_once(connection,
                         reply_of_text(MHD_HTTP_METHOD_NOT_ALLOWED, "This site is read-only."));
    if (*upload_length)
        return MHD_NO;
    /* An answer to the first call, which comes before the request's end, closes the connection. */
    if (!*progress) {
        *progress = server;
        return MHD_YES;
    }
    for (size_t i = 0; i < COUNT_OF(kinds); i++)
        if (str_equal(path, kinds[i].path))
            return serve_document(server, i, connection);
    return send_once(connection, reply_of_file(path));
}

struct server *server_new(struct site *site, int fd, bool is_on_loopback, struct error *err)
{
    AUTO_FREE struct server *server = mem_zeroed(sizeof *server);

    *server = (struct server){site, is_on_loopback};
    for (size_t i = 0; i < COUNT_OF(kinds); i++)
        pthread_mutex_init(&server->shelves[i].lock, NULL);
    // clang-format off
    server->daemon = MHD_start_daemon(
        MHD_USE_THREAD_PER_CONNECTION | MHD_USE_POLL_INTERNAL_THREAD | MHD_USE_ITC, 0, NULL, NULL,
        on_request, server,
        MHD_OPTION_LISTEN_SOCKET, fd,
        MHD_OPTION_CONNECTION_LIMIT, (unsigned)CONNECTIONS_MAX,
        MHD_OPTION_CONNECTION_TIMEOUT, (unsigned)SILENCE_MAX_S,
        MHD_OPTION_THREAD_STACK_SIZE, (size_t)STACK_BYTES,
        MHD_OPTION_END);
    // clang-format on
    if (server->daemon)
        return TAKE(server);
    error_fill_sys(err, "cannot start the HTTP server");
    return NULL;
}

void server_free(struct server *server)
{
    MHD_stop_daemon(server->daemon);
    for (size_t i = 0; i < COUNT_OF(kinds); i++)
        shelf_done(&server->shelves[i]);
    free(server);
}
