#include "net/desk.h"

#include <errno.h>
#include <inttypes.h>
#include <sys/resource.h>
#include <unistd.h>

#include "base/str.h"
#include "os/socket.h"
#include "proto/frame.h"

enum {
    SMALL_BYTES = 4 << 10, /* a request or an answer up to this size is never held up */
};

enum stage {
    STAGE_READING,
    STAGE_SHORT_OF_ROOM, /* until its user's other requests have been answered */
    STAGE_IN_HAND,
    STAGE_WRITING,
};

/* What one user's connections hold together. */
struct holding {
    int64_t uid;
    size_t connections;
    size_t request_bytes;
    size_t answer_bytes;
    struct ints short_of_room; /* oldest first */
};

struct connection {
    struct desk *desk;
    struct visitor visitor;
    enum stage stage;
    uv_pipe_t pipe;
    struct buf received;
    size_t room; /* its part of `request_bytes` */
    uv_write_t write;
    struct buf answer;
};

struct desk {
    char *path;
    const struct desk_handlers *handlers;
    void *owner;
    uv_pipe_t listener;
    VEC(struct connection *) all; /* in order of id */
    VEC(struct holding) holdings; /* in order of uid */
    int64_t last_id;
    char chunk[1 << 16];
};

static void read_on(struct connection *connection);

static int compare_id(const void *id, const void *connection)
{
    return COMPARE(*(const int64_t *)id,
                   (*(struct connection *const *)connection)->visitor.connection);
}

static struct connection *find(const struct desk *desk, int64_t id)
{
    struct connection **found = vec_find(&desk->all, &id, compare_id);

    return found ? *found : NULL;
}

/* Makes one if there is none, which moves the others. */
static struct holding *holding_of(const struct connection *connection)
{
    struct desk *desk = connection->desk;
    int64_t uid = connection->visitor.uid;
    size_t place = vec_search(holding, &desk->holdings, holding->uid >= uid);

    if (place == desk->holdings.count || desk->holdings.items[place].uid != uid)
        vec_insert(&desk->holdings, place)->uid = uid;
    return &desk->holdings.items[place];
}

/* Of the request that is coming, or of its header until that is complete. */
static size_t request_size(const struct connection *connection)
{
    size_t length = 0;

    frame_peek(&connection->received, &length, NULL);
    return FRAME_HEADER_BYTES + length;
}

static bool take_room(struct connection *connection)
{
    struct holding *holding = holding_of(connection);
    size_t size = request_size(connection);

    if (holding->request_bytes + size > USER_REQUESTS_MAX_BYTES)
        return false;
    holding->request_bytes += connection->room = size;
    return true;
}

static void pass_room_on(struct connection *connection)
{
    struct holding *holding = holding_of(connection);

    holding->request_bytes -= TAKE(connection->room);
    for (struct ints *line = &holding->short_of_room; line->count; vec_remove(line, 0)) {
        struct connection *next = find(connection->desk, line->items[0]);

        if (!take_room(next))
            break;
        next->stage = STAGE_READING;
        read_on(next);
    }
}

static void connection_free(struct connection *connection)
{
    visitor_done(&connection->visitor);
    buf_done(&connection->received);
    buf_done(&connection->answer);
    free(connection);
}

static void on_closed(uv_handle_t *pipe)
{
    connection_free(pipe->data);
}

/* Nothing is heard of one that is short of room, so it is never that. */
static void drop(struct connection *connection)
{
    struct desk *desk = connection->desk;
    int64_t id = connection->visitor.connection;

    if (uv_is_closing((uv_handle_t *)&connection->pipe))
        return;
    pass_room_on(connection);

    struct holding *holding = holding_of(connection);
    holding->answer_bytes -= connection->answer.length;
    if (!--holding->connections) {
        ints_done(&holding->short_of_room);
        vec_remove(&desk->holdings, (size_t)(holding - desk->holdings.items));
    }
    vec_remove(&desk->all, vec_place(&desk->all, &id, compare_id));
    uv_close((uv_handle_t *)&connection->pipe, on_closed);
    desk->handlers->left(desk->owner, id);
}

/* Says why if it can do so at once, and hangs up. */
static void turn_away(struct connection *connection, const struct error *err)
{
    AUTO(buf) frame = {0};

    frame_encode(&frame, MSG_ERROR, &(struct refusal){err->code, err->text});
    uv_try_write((uv_stream_t *)&connection->pipe, &(uv_buf_t){frame.data, frame.length}, 1);
    drop(connection);
}

static void hand_over(struct connection *connection, size_t length)
{
    struct desk *desk = connection->desk;
    AUTO(buf) request = TAKE(connection->received);
    size_t size = FRAME_HEADER_BYTES + length;

    if (request.length > size)
        buf_add(&connection->received, request.data + size, request.length - size);
    connection->stage = STAGE_IN_HAND;
    desk->handlers->request(desk->owner, &connection->visitor, request.data + FRAME_HEADER_BYTES,
                            length);
}

static void take_request(struct connection *connection)
{
    struct ints *line = &holding_of(connection)->short_of_room;
    AUTO(error) err = {0};
    size_t length;
    int found = frame_peek(&connection->received, &length, &err);

    connection->stage = STAGE_READING;
    if (found < 0) {
        turn_away(connection, &err);
    } else if (found) {
        hand_over(connection, length);
    } else if (FRAME_HEADER_BYTES + length > MAX(SMALL_BYTES, connection->room) &&
               (line->count || !take_room(connection))) {
        connection->stage = STAGE_SHORT_OF_ROOM;
        *vec_push(line) = connection->visitor.connection;
    }
}

/* It reads with a request in hand too, to learn that the client has gone. */
static size_t bytes_wanted(const struct connection *connection)
{
    size_t most = connection->stage == STAGE_READING         ? MAX(connection->room, SMALL_BYTES)
                  : connection->stage == STAGE_SHORT_OF_ROOM ? 0
                                                             : SMALL_BYTES;

    return most - MIN(connection->received.length, most);
}

static void on_allocate(uv_handle_t *pipe, size_t suggested, uv_buf_t *chunk)
{
    struct connection *connection = pipe->data;
    struct desk *desk = connection->desk;

    (void)suggested;
    *chunk = uv_buf_init(desk->chunk, MIN(bytes_wanted(connection), sizeof desk->chunk));
}

static void on_read(uv_stream_t *pipe, ssize_t length, const uv_buf_t *chunk)
{
    struct connection *connection = pipe->data;

    if (length < 0) {
        drop(connection);
        return;
    }
    buf_add(&connection->received, chunk->base, (size_t)length);
    if (connection->stage == STAGE_READING)
        take_request(connection);
    read_on(connection);
}

/* Or stops, if it has all that it may hold. libuv refuses to start twice, or once it is closing. */
static void read_on(struct connection *connection)
{
    if (bytes_wanted(connection))
        uv_read_start((uv_stream_t *)&connection->pipe, on_allocate, on_read);
    else
        uv_read_stop((uv_stream_t *)&connection->pipe);
}

static void on_written(uv_write_t *write, int status)
{
    struct connection *connection = write->handle->data;

    if (status < 0 || uv_is_closing((uv_handle_t *)&connection->pipe)) {
        drop(connection);
        return;
    }
    holding_of(connection)->answer_bytes -= connection->answer.length;
    buf_done(&connection->answer);
    take_request(connection);
    read_on(connection);
}

void desk_answer(struct desk *desk, int64_t id, const char *text, size_t length)
{
    struct connection *connection = find(desk, id);
    AUTO(error) err = {0};

    if (!connection || connection->stage != STAGE_IN_HAND)
        return;
    connection->stage = STAGE_WRITING;
    pass_room_on(connection);

    struct holding *holding = holding_of(connection);
    if (length > SMALL_BYTES && holding->answer_bytes + length > USER_ANSWERS_MAX_BYTES) {
        error_set(&err, ECONNRESET,
                  "the unread answers of user %" PRId64 " are at their limit of %d MiB; "
                  "end those of your commands that are stopped",
                  holding->uid, USER_ANSWERS_MAX_BYTES >> 20);
        /* To hang up would cancel the job of an srun that is about to ask again. */
        frame_encode(&connection->answer, MSG_ERROR, &(struct refusal){err.code, err.text});
    } else {
        frame_add(&connection->answer, text, length);
    }
    holding->answer_bytes += connection->answer.length;

    uv_buf_t bytes = {connection->answer.data, connection->answer.length};
    if (uv_write(&connection->write, (uv_stream_t *)&connection->pipe, &bytes, 1, on_written) < 0)
        drop(connection);
}

void desk_refuse(struct desk *desk, int64_t id, const struct error *err)
{
    AUTO(buf) text = {0};

    message_encode(&text, MSG_ERROR, &(struct refusal){err->code, err->text});
    desk_answer(desk, id, text.data, text.length);
}

/* A user gets at most half of the descriptors that other users have left. */
static int check_connections(const struct desk *desk, const struct holding *holding,
                             struct error *err)
{
    size_t others = desk->all.count - holding->connections, most = USER_CONNECTIONS_MAX;
    struct rlimit files;

    if (getrlimit(RLIMIT_NOFILE, &files) == 0)
        most = MIN(most, (files.rlim_cur - MIN(others, files.rlim_cur)) / 2);
    if (holding->connections <= most)
        return 0;
    return error_set(err, ECONNREFUSED,
                     "user %" PRId64 " is at the limit of %zu connections%s; "
                     "run fewer commands at once",
                     holding->uid, most,
                     most < USER_CONNECTIONS_MAX ? " that the daemon's `ulimit -n` allows" : "");
}

/* libuv has already closed a connection that it had no descriptor for, and its client says so. */
static void on_connection(uv_stream_t *listener, int status)
{
    struct desk *desk = listener->data;
    AUTO(error) err = {0};
    struct ucred peer;
    int fd;

    if (status < 0)
        return;

    struct connection *connection = mem_zeroed(sizeof *connection);
    connection->desk = desk;
    uv_pipe_init(listener->loop, &connection->pipe, false);
    connection->pipe.data = connection;
    if (uv_accept(listener, (uv_stream_t *)&connection->pipe) < 0 ||
        uv_fileno((uv_handle_t *)&connection->pipe, &fd) < 0 || socket_peer(fd, &peer, NULL) < 0) {
        uv_close((uv_handle_t *)&connection->pipe, on_closed);
        return;
    }
    connection->visitor =
        (struct visitor){++desk->last_id, peer.uid, peer.gid, socket_peer_groups(fd)};
    *vec_push(&desk->all) = connection;
    holding_of(connection)->connections++;
    if (check_connections(desk, holding_of(connection), &err) < 0)
        turn_away(connection, &err);
    else
        read_on(connection);
}

struct desk *desk_new(uv_loop_t *loop, const char *path, const struct desk_handlers *handlers,
                      void *owner, struct error *err)
{
    int fd = socket_listen(path, 0666, err);

    if (fd < 0)
        return NULL;

    struct desk *desk = mem_zeroed(sizeof *desk);
    desk->path = str_copy(path);
    desk->handlers = handlers;
    desk->owner = owner;
    uv_pipe_init(loop, &desk->listener, false);
    desk->listener.data = desk;
    uv_pipe_open(&desk->listener, fd);
    uv_listen((uv_stream_t *)&desk->listener, SOMAXCONN, on_connection);
    return desk;
}

void desk_free(struct desk *desk)
{
    if (!desk)
        return;
    unlink(desk->path);
    vec_each (connection, &desk->all)
        connection_free(*connection);
    vec_free(&desk->all);
    vec_each (holding, &desk->holdings)
        ints_done(&holding->short_of_room);
    vec_free(&desk->holdings);
    free(desk->path);
    free(desk);
}
