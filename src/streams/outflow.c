#include "streams/outflow.h"

#include <errno.h>
#include <unistd.h>

enum {
    CHUNK_BYTES = 1 << 16
};

static void pass_on(struct outflow *outflow, struct sink *sink, size_t length)
{
    for (const char *at = outflow->line.data, *end = at + length; at < end;) {
        const char *newline = outflow->label ? memchr(at, '\n', (size_t)(end - at)) : NULL;
        const char *next = newline ? newline + 1 : end;

        if (outflow->label && !outflow->mid_line)
            sink_add(sink, outflow->label, strlen(outflow->label));
        sink_add(sink, at, (size_t)(next - at));
        outflow->mid_line = next[-1] != '\n';
        at = next;
    }
    buf_consume(&outflow->line, length);
}

/* How much of what it holds can go out now. */
static size_t releasable(const struct outflow *outflow)
{
    const struct buf *line = &outflow->line;
    const char *newline = memrchr(line->data, '\n', line->length);

    if (outflow->is_eager)
        return line->length;
    if (newline)
        return (size_t)(newline + 1 - line->data);
    return line->length < CHUNK_BYTES ? 0 : line->length;
}

void outflow_read(struct outflow *outflow, struct sink *sink, bool is_last)
{
    char chunk[CHUNK_BYTES];
    ssize_t length = TEMP_FAILURE_RETRY(read(outflow->fd, chunk, sizeof chunk));

    if (length < 0 && errno == EAGAIN && !is_last)
        return;
    buf_add(&outflow->line, chunk, (size_t)MAX(length, 0));
    if (length > 0) {
        pass_on(outflow, sink, releasable(outflow));
        return;
    }
    if (outflow->label && (outflow->line.length || outflow->mid_line))
        buf_add_char(&outflow->line, '\n');
    pass_on(outflow, sink, outflow->line.length);
    outflow_done(outflow);
}

void outflow_done(struct outflow *outflow)
{
    fd_close_at(&outflow->fd);
    free(TAKE(outflow->label));
    buf_done(&outflow->line);
}
