#include "cli/srun/streams.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <unistd.h>

#include "base/str.h"
#include "cli/say.h"
#include "cli/srun/sink.h"
#include "model/pattern.h"
#include "os/file.h"

enum {
    CHUNK_BYTES = 1 << 16,
    BACKGROUND_CHECK_MS = 250,
};

/* Where output goes: srun's own output or error, or a file. */
struct destination {
    char *path; /* NULL for srun's own */
    struct sink sink;
};

/* One task's output or error. */
struct source {
    int fd;
    int64_t task;
    size_t destination;
    struct buf line; /* held back until it is whole */
    bool mid_line;   /* part of a line has been passed on */
};

struct streams {
    const struct job_options *options;
    const struct step_ready *ready;
    int64_t tasks;
    int input_fd;
    VEC(struct sink) inputs;              /* of the tasks that read it */
    VEC(struct destination) destinations; /* the first two are srun's own */
    VEC(struct source) sources;
    bool winding_up;
};

static int duplicate(int fd)
{
    return fcntl(fd, F_DUPFD_CLOEXEC, STDERR_FILENO + 1);
}

struct streams *streams_new(const struct job_options *options, const struct step_ready *ready)
{
    struct streams *streams = mem_zeroed(sizeof *streams);

    *streams = (struct streams){options, ready, .input_fd = duplicate(STDIN_FILENO)};
    vec_push(&streams->destinations)->sink = sink_new(duplicate(STDOUT_FILENO));
    vec_push(&streams->destinations)->sink = sink_new(duplicate(STDERR_FILENO));
    return streams;
}

static void source_done(struct source *source)
{
    fd_close_at(&source->fd);
    buf_done(&source->line);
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
    vec_each (source, &streams->sources)
        source_done(source);
    vec_free(&streams->inputs);
    vec_free(&streams->destinations);
    vec_free(&streams->sources);
    free(streams);
}

/* The file that -i, -o or -e names for the next task, or NULL for srun's own stream. */
static char *path_for(const struct streams *streams, const char *pattern)
{
    const struct step_ready *ready = streams->ready;
    struct pattern_values values = {&ready->job, ready->user, ready->step.key.id, streams->tasks};
    int64_t only_task;

    if (!pattern || strcasecmp(pattern, "all") == 0)
        return NULL;
    if (str_to_int(pattern, 0, ready->step.ntasks - 1, &only_task))
        return only_task == streams->tasks ? NULL : str_copy("/dev/null");
    if (strcasecmp(pattern, "none") == 0)
        return str_copy("/dev/null");
    return pattern_expand(pattern, streams->options->spec.work_dir, &values);
}

static int add_input(struct streams *streams, int *task_fd, struct error *err)
{
    AUTO_FREE char *path = path_for(streams, streams->options->spec.stdin_pattern);
    int ends[2];

    if (path) {
        *task_fd = open(path, O_RDONLY | O_NOCTTY | O_CLOEXEC);
        return *task_fd < 0 ? error_sys(err, "cannot open %s", path) : 0;
    }
    if (pipe2(ends, O_CLOEXEC) < 0)
        return error_sys(err, "cannot make a pipe");
    fcntl(ends[1], F_SETFL, O_NONBLOCK);
    *vec_push(&streams->inputs) = sink_new(ends[1]);
    *task_fd = ends[0];
    return 0;
}

/* `own` is the destination for a pattern that names no file. */
static int find_destination(struct streams *streams, const char *pattern, size_t own, size_t *index,
                            struct error *err)
{
    AUTO_FREE char *path = path_for(streams, pattern);

    *index = own;
    if (!path)
        return 0;
    for (*index = 0; *index < streams->destinations.count; ++*index)
        if (str_equal(streams->destinations.items[*index].path, path))
            return 0;

    int fd = file_open_output(path, !streams->options->spec.append, err);
    if (fd < 0)
        return -1;
    *vec_push(&streams->destinations) = (struct destination){TAKE(path), sink_new(fd)};
    return 0;
}

static int add_output(struct streams *streams, const char *pattern, size_t own, int *task_fd,
                      struct error *err)
{
    size_t destination;
    int ends[2];

    if (find_destination(streams, pattern, own, &destination, err) < 0)
        return -1;
    if (pipe2(ends, O_CLOEXEC) < 0)
        return error_sys(err, "cannot make a pipe");
    fcntl(ends[0], F_SETFL, O_NONBLOCK);
    *vec_push(&streams->sources) = (struct source){ends[0], streams->tasks, destination};
    *task_fd = ends[1];
    return 0;
}

int streams_add_task(struct streams *streams, int stdio[3], struct error *err)
{
    const struct job_spec *spec = &streams->options->spec;

    if (add_input(streams, &stdio[0], err) < 0 ||
        add_output(streams, spec->stdout_pattern, 0, &stdio[1], err) < 0 ||
        add_output(streams, spec->stderr_pattern ?: spec->stdout_pattern, 1, &stdio[2], err) < 0)
        return -1;
    streams->tasks++;
    return 0;
}

static struct sink *sink_of(const struct streams *streams, const struct source *source)
{
    return &streams->destinations.items[source->destination].sink;
}

static void pass_on(const struct streams *streams, struct source *source, size_t length)
{
    struct sink *sink = sink_of(streams, source);

    for (const char *at = source->line.data, *end = at + length; at < end;) {
        const char *newline = streams->options->label ? memchr(at, '\n', (size_t)(end - at)) : NULL;
        const char *next = newline ? newline + 1 : end;

        if (streams->options->label && !source->mid_line) {
            AUTO_FREE char *widest = str_format("%" PRId64, streams->tasks - 1);
            AUTO_FREE char *label = str_format("%*" PRId64 ": ", (int)strlen(widest), source->task);

            sink_add(sink, label, strlen(label));
        }
        sink_add(sink, at, (size_t)(next - at));
        source->mid_line = next[-1] != '\n';
        at = next;
    }
    buf_consume(&source->line, length);
}

/* How much of what a source holds can go out now. */
static size_t releasable(const struct streams *streams, const struct buf *line)
{
    const char *newline = memrchr(line->data, '\n', line->length);

    if (streams->tasks == 1 || streams->options->unbuffered)
        return line->length;
    if (newline)
        return (size_t)(newline + 1 - line->data);
    return line->length < CHUNK_BYTES ? 0 : line->length;
}

static void read_source(const struct streams *streams, struct source *source)
{
    char chunk[CHUNK_BYTES];
    ssize_t length = read(source->fd, chunk, sizeof chunk);

    if (length < 0 && !streams->winding_up)
        return;
    buf_add(&source->line, chunk, (size_t)MAX(length, 0));
    if (length > 0) {
        pass_on(streams, source, releasable(streams, &source->line));
        return;
    }
    if (streams->options->label && (source->line.length || source->mid_line))
        buf_add_char(&source->line, '\n');
    pass_on(streams, source, source->line.length);
    source_done(source);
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

/* An end that has closed closes the other: tasks see the end of their input, or get SIGPIPE. */
static void pass_on_closures(struct streams *streams)
{
    vec_each (input, &streams->inputs)
        if (streams->winding_up || (streams->input_fd < 0 && sink_is_empty(input)))
            sink_done(input);
    vec_each (source, &streams->sources)
        if (sink_of(streams, source)->fd < 0)
            source_done(source);
}

struct watch_list {
    VEC_OF(struct pollfd);
};

static void watch(struct watch_list *list, int fd, short events, bool wanted)
{
    *vec_push(list) = (struct pollfd){wanted ? fd : -1, events};
}

void streams_turn(struct streams *streams, struct pollfd *others, size_t other_count,
                  int timeout_ms)
{
    struct watch_list list = {0};
    bool background = is_in_background(streams);

    if (background && (timeout_ms < 0 || timeout_ms > BACKGROUND_CHECK_MS))
        timeout_ms = BACKGROUND_CHECK_MS; /* nothing announces `fg` */
    for (size_t i = 0; i < other_count; i++)
        watch(&list, others[i].fd, others[i].events, true);
    watch(&list, streams->input_fd, POLLIN, !background && wants_input(streams));
    vec_each (input, &streams->inputs)
        watch(&list, input->fd, POLLOUT, !sink_is_empty(input));
    vec_each (destination, &streams->destinations)
        watch(&list, destination->sink.fd, POLLOUT, !sink_is_empty(&destination->sink));
    vec_each (source, &streams->sources) {
        bool has_room = !sink_is_full(sink_of(streams, source));

        watch(&list, source->fd, POLLIN, has_room);
        /* A pipe that was passed out of the step never closes, so its end is not waited for. */
        if (streams->winding_up && has_room && source->fd >= 0)
            timeout_ms = 0;
    }
    poll(list.items, list.count, timeout_ms);

    const struct pollfd *result = list.items;
    for (size_t i = 0; i < other_count; i++)
        others[i].revents = result++->revents;
    if (result++->revents && !is_in_background(streams))
        read_input(streams);
    vec_each (input, &streams->inputs)
        if (result++->revents)
            sink_write(input);
    vec_each (destination, &streams->destinations)
        if (result++->revents)
            sink_write(&destination->sink);
    vec_each (source, &streams->sources) {
        if (result->revents || (streams->winding_up && result->fd >= 0))
            read_source(streams, source);
        result++;
    }
    pass_on_closures(streams);
    vec_free(&list);
}

void streams_wind_up(struct streams *streams)
{
    streams->winding_up = true;
    fd_close_at(&streams->input_fd);
}

bool streams_are_busy(const struct streams *streams)
{
    vec_each (source, &streams->sources)
        if (source->fd >= 0)
            return true;
    vec_each (destination, &streams->destinations)
        if (!sink_is_empty(&destination->sink))
            return true;
    return false;
}

bool streams_failed(const struct streams *streams)
{
    vec_each (destination, &streams->destinations) {
        int failure = destination->sink.failure;

        if (failure && failure != EPIPE)
            return say_error("cannot write to %s: %s", destination->path ?: "its output",
                             strerror(failure));
    }
    return false;
}
