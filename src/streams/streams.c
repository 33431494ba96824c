#include "streams/streams.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <unistd.h>

#include "base/str.h"
#include "os/file.h"
#include "streams/outflow.h"
#include "streams/route.h"
#include "streams/terminal.h"

enum {
    CHUNK_BYTES = 1 << 16,
    BACKGROUND_CHECK_MS = 250,
    FLUSH_TURNS = 3, /* to read a pipe, to find its end, and to write the rest */
};

/* The first two are the process's own output and error. */
enum {
    OWN_OUTPUT,
    OWN_ERRORS
};

struct destination {
    char *path; /* if it is a file that we opened */
    struct sink sink;
};

struct feed {
    struct outflow outflow;
    size_t destination;
    bool is_relayed; /* it goes on after the step's end, until its relay closes it */
};

struct streams {
    const struct stream_spec *spec;
    const char *dir;
    int input_fd;
    VEC(struct sink) inputs; /* of those that read it */
    VEC(struct destination) destinations;
    VEC(struct feed) feeds;
    bool has_terminal; /* which is the first feed */
    bool winding_up;
};

struct streams *streams_new(const struct run_request *run, const int own[3])
{
    struct streams *streams = mem_zeroed(sizeof *streams);

    *streams = (struct streams){&run->streams, run->work_dir, own[STDIN_FILENO]};
    vec_push(&streams->destinations)->sink = sink_new(own[STDOUT_FILENO]);
    vec_push(&streams->destinations)->sink = sink_new(own[STDERR_FILENO]);
    return streams;
}

void streams_free(struct streams *streams)
{
    if (!streams)
        return;
    fd_close_at(&streams->input_fd);
    vec_each (input, &streams->inputs)
        sink_done(input);
    vec_each (destination, &streams->destinations) {
        free(destination->path);
        sink_done(&destination->sink);
    }
    vec_each (feed, &streams->feeds)
        outflow_done(&feed->outflow);
    vec_free(&streams->inputs);
    vec_free(&streams->destinations);
    vec_free(&streams->feeds);
    free(streams);
}

static const char *mode_of(const struct streams *streams, size_t own)
{
    const struct stream_spec *spec = streams->spec;

    return own == OWN_ERRORS && spec->errors ? spec->errors : spec->output;
}

static int open_input(const struct streams *streams, const struct step_ready *ready, int64_t rank,
                      int *fd, struct error *err)
{
    AUTO_FREE char *path = route_path(streams->spec->input, streams->dir, ready, rank);

    fd_close_at(fd);
    *fd = open(path, O_RDONLY | O_NOCTTY | O_CLOEXEC);
    return *fd < 0 ? error_sys(err, "Could not open stdin file %s", path) : 0;
}

/* Takes `path`. */
static int open_destination(const struct streams *streams, struct destination *destination,
                            char *path, struct error *err)
{
    int fd = file_open_output(path, !streams->spec->append, err);

    *destination = (struct destination){path, sink_new(fd)};
    return fd < 0 ? -1 : 0;
}

int streams_open_shared(struct streams *streams, const struct step_ready *ready, struct error *err)
{
    if (route_of(streams->spec->input, ready, 0) == ROUTE_SHARED_FILE &&
        open_input(streams, ready, 0, &streams->input_fd, err) < 0)
        return -1;
    for (size_t own = OWN_OUTPUT; own <= OWN_ERRORS; own++) {
        struct destination *destination = &streams->destinations.items[own];
        const char *mode = mode_of(streams, own);

        if (route_of(mode, ready, 0) != ROUTE_SHARED_FILE)
            continue;
        sink_done(&destination->sink);
        if (open_destination(streams, destination, route_path(mode, streams->dir, ready, 0), err))
            return -1;
    }
    return 0;
}

static int open_null(int *fd, struct error *err)
{
    *fd = open("/dev/null", O_RDWR | O_CLOEXEC);
    return *fd < 0 ? error_sys(err, "cannot open /dev/null") : 0;
}

static int duplicate(int fd, int *copy, struct error *err)
{
    *copy = fcntl(fd, F_DUPFD_CLOEXEC, 0);
    return *copy < 0 ? error_sys(err, "cannot duplicate a descriptor") : 0;
}

static int open_pipe(int ends[2], struct error *err)
{
    return pipe2(ends, O_CLOEXEC) < 0 ? error_sys(err, "cannot make a pipe") : 0;
}

static void add_reader(struct streams *streams, int fd)
{
    fcntl(fd, F_SETFL, O_NONBLOCK);
    *vec_push(&streams->inputs) = sink_new(fd);
}

static struct feed *add_feed(struct streams *streams, const struct step_ready *ready, int fd,
                             size_t destination)
{
    struct feed *feed = vec_push(&streams->feeds);
    bool is_eager = ready->task_count == 1 || streams->spec->unbuffered || streams->spec->pty;

    fcntl(fd, F_SETFL, O_NONBLOCK);
    *feed = (struct feed){{fd, .is_eager = is_eager}, destination};
    return feed;
}

static bool reads_own_input(const struct streams *streams, const struct step_ready *ready,
                            int64_t rank)
{
    enum route route = route_of(streams->spec->input, ready, rank);

    return streams->spec->pty ? rank == 0 : route == ROUTE_SRUN || route == ROUTE_SHARED_FILE;
}

static int add_input(struct streams *streams, const struct step_ready *ready, int64_t rank,
                     int *task_fd, struct error *err)
{
    int ends[2];

    if (route_of(streams->spec->input, ready, rank) == ROUTE_NODE_FILE)
        return open_input(streams, ready, rank, task_fd, err);
    if (!reads_own_input(streams, ready, rank))
        return open_null(task_fd, err);
    if (open_pipe(ends, err) < 0)
        return -1;
    add_reader(streams, ends[1]);
    *task_fd = ends[0];
    return 0;
}

/* `index` comes in as OWN_OUTPUT or OWN_ERRORS, and stays so unless the file is the node's. */
static int find_destination(struct streams *streams, const struct step_ready *ready, int64_t rank,
                            size_t *index, struct error *err)
{
    const char *mode = mode_of(streams, *index);

    if (route_of(mode, ready, rank) != ROUTE_NODE_FILE)
        return 0;

    AUTO_FREE char *path = route_path(mode, streams->dir, ready, rank);
    for (*index = 0; *index < streams->destinations.count; ++*index)
        if (str_equal(streams->destinations.items[*index].path, path))
            return 0;
    return open_destination(streams, vec_push(&streams->destinations), TAKE(path), err);
}

static char *label_of(const struct step_ready *ready, int64_t rank)
{
    AUTO_FREE char *widest = str_format("%" PRId64, ready->task_count - 1);

    return str_format("%*" PRId64 ": ", (int)strlen(widest), rank);
}

static int add_output(struct streams *streams, const struct step_ready *ready, int64_t rank,
                      size_t own, int *task_fd, struct error *err)
{
    /* The C library holds output back unless it goes to a terminal. */
    bool wants_terminal = streams->spec->unbuffered && own == OWN_OUTPUT;
    size_t destination = own;
    int ends[2];

    if (route_of(mode_of(streams, own), ready, rank) == ROUTE_NOWHERE)
        return open_null(task_fd, err);
    if (find_destination(streams, ready, rank, &destination, err) < 0 ||
        (wants_terminal ? terminal_open(ends, NULL, err) : open_pipe(ends, err)) < 0)
        return -1;
    add_feed(streams, ready, ends[0], destination)->outflow.label =
        streams->spec->label ? label_of(ready, rank) : NULL;
    *task_fd = ends[1];
    return 0;
}

static int add_terminal(struct streams *streams, const struct step_ready *ready, int *task_fd,
                        struct error *err)
{
    size_t destination = OWN_OUTPUT;
    int ends[2], keys_fd;

    if (find_destination(streams, ready, 0, &destination, err) < 0 ||
        terminal_open(ends, &streams->spec->terminal, err) < 0)
        return -1;
    *task_fd = ends[1];
    add_feed(streams, ready, ends[0], destination);
    if (duplicate(ends[0], &keys_fd, err) < 0)
        return -1;
    add_reader(streams, keys_fd);
    streams->has_terminal = true;
    return 0;
}

/* Then one pipe serves both, which keeps them in order. */
static bool has_one_file(const struct streams *streams, const struct step_ready *ready,
                         int64_t rank)
{
    const char *mode = mode_of(streams, OWN_OUTPUT);

    return route_of(mode, ready, rank) != ROUTE_SRUN &&
           str_equal(mode, mode_of(streams, OWN_ERRORS));
}

int streams_add_task(struct streams *streams, const struct step_ready *ready, int64_t rank,
                     int stdio[3], struct error *err)
{
    if (streams->spec->pty) {
        if ((rank == 0 ? add_terminal(streams, ready, &stdio[0], err) : open_null(&stdio[0], err)))
            return -1;
        return duplicate(stdio[0], &stdio[1], err) ?: duplicate(stdio[0], &stdio[2], err);
    }
    if (add_input(streams, ready, rank, &stdio[0], err) < 0 ||
        add_output(streams, ready, rank, OWN_OUTPUT, &stdio[1], err) < 0)
        return -1;
    return has_one_file(streams, ready, rank)
               ? duplicate(stdio[1], &stdio[2], err)
               : add_output(streams, ready, rank, OWN_ERRORS, &stdio[2], err);
}

void streams_add_node(struct streams *streams, const struct step_ready *ready, int stdio[3])
{
    vec_each (rank, &ready->ranks)
        if (stdio[0] >= 0 && reads_own_input(streams, ready, *rank))
            add_reader(streams, fd_take(&stdio[0]));
    fd_close_at(&stdio[0]);
    add_feed(streams, ready, fd_take(&stdio[1]), OWN_OUTPUT)->is_relayed = true;
    add_feed(streams, ready, fd_take(&stdio[2]), OWN_ERRORS)->is_relayed = true;
}

static struct sink *sink_of(const struct streams *streams, const struct feed *feed)
{
    return &streams->destinations.items[feed->destination].sink;
}

/* What is typed at the terminal is the shell's while srun is in the background. */
static bool is_in_background(const struct streams *streams)
{
    pid_t foreground = tcgetpgrp(streams->input_fd);

    return foreground >= 0 && foreground != getpgrp();
}

static bool wants_input(const struct streams *streams)
{
    bool has_reader = false;

    vec_each (input, &streams->inputs) {
        if (sink_is_full(input))
            return false;
        has_reader |= input->fd >= 0;
    }
    return has_reader;
}

/* A pipe that was passed out of the step never closes, so its end is not waited for. */
static bool is_running_dry(const struct streams *streams, const struct feed *feed)
{
    return streams->winding_up && !feed->is_relayed;
}

static bool can_take(const struct streams *streams, const struct feed *feed)
{
    return feed->outflow.fd >= 0 && !sink_is_full(sink_of(streams, feed));
}

void streams_watch(const struct streams *streams, struct poll_set *set)
{
    if (is_in_background(streams))
        poll_set_limit(set, BACKGROUND_CHECK_MS); /* nothing announces `fg` */
    else if (wants_input(streams))
        poll_set_add(set, (struct pollfd){streams->input_fd, POLLIN});
    vec_each (input, &streams->inputs)
        sink_watch(input, set);
    vec_each (destination, &streams->destinations)
        sink_watch(&destination->sink, set);
    vec_each (feed, &streams->feeds) {
        if (!can_take(streams, feed))
            continue;
        poll_set_add(set, (struct pollfd){feed->outflow.fd, POLLIN});
        if (is_running_dry(streams, feed))
            poll_set_limit(set, 0);
    }
}

static void read_input(struct streams *streams)
{
    char chunk[CHUNK_BYTES];
    ssize_t length = read(streams->input_fd, chunk, sizeof chunk);

    if (length < 0 && (errno == EAGAIN || errno == EINTR))
        return;
    if (length <= 0)
        fd_close_at(&streams->input_fd);
    vec_each (input, &streams->inputs)
        sink_add(input, chunk, (size_t)MAX(length, 0));
}

/* An end that has closed closes the other: tasks see the end of their input, or get SIGPIPE. */
static void pass_on_closures(struct streams *streams)
{
    bool has_reader = false;

    vec_each (input, &streams->inputs) {
        if (streams->winding_up || (streams->input_fd < 0 && sink_is_empty(input)))
            sink_done(input);
        has_reader |= input->fd >= 0;
    }
    if (!has_reader)
        fd_close_at(&streams->input_fd);
    vec_each (feed, &streams->feeds)
        if (sink_of(streams, feed)->fd < 0)
            outflow_done(&feed->outflow);
}

void streams_move(struct streams *streams, const struct poll_set *set)
{
    if (poll_set_events(set, streams->input_fd) && !is_in_background(streams))
        read_input(streams);
    vec_each (input, &streams->inputs)
        sink_write(input, set);
    /* If one had room, all that share it are read: else the first could starve the others. */
    vec_each (feed, &streams->feeds) {
        bool is_last = is_running_dry(streams, feed);

        if (poll_set_events(set, feed->outflow.fd) || (is_last && can_take(streams, feed)))
            outflow_read(&feed->outflow, sink_of(streams, feed), is_last);
    }
    vec_each (destination, &streams->destinations)
        sink_write(&destination->sink, set);
    pass_on_closures(streams);
}

void streams_resize(const struct streams *streams, const struct terminal_size *size)
{
    if (streams->has_terminal)
        terminal_resize(streams->feeds.items[0].outflow.fd, size);
}

void streams_wind_up(struct streams *streams)
{
    streams->winding_up = true;
    fd_close_at(&streams->input_fd);
}

void streams_flush(struct streams *streams)
{
    for (int turn = 0; turn < FLUSH_TURNS && streams_are_busy(streams); turn++) {
        AUTO(poll_set) set = {0};

        poll_set_limit(&set, 0);
        streams_watch(streams, &set);
        poll_set_wait(&set);
        streams_move(streams, &set);
    }
}

bool streams_are_busy(const struct streams *streams)
{
    vec_each (feed, &streams->feeds)
        if (feed->outflow.fd >= 0)
            return true;
    vec_each (destination, &streams->destinations)
        if (!sink_is_empty(&destination->sink))
            return true;
    return false;
}

int streams_check(const struct streams *streams, struct error *err)
{
    vec_each (destination, &streams->destinations) {
        int failure = destination->sink.failure;

        if (failure && failure != EPIPE && failure != ECONNRESET)
            return error_set(err, failure, "cannot write to %s: %s",
                             destination->path ?: "its output", strerror(failure));
    }
    return 0;
}
