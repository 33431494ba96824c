#include "base/buf.h"

#include <assert.h>
#include <string.h>

#include "base/str.h"

void buf_add(struct buf *buf, const void *bytes, size_t length)
{
    if (!buf->data || buf->length + length >= buf->capacity) {
        buf->capacity = MAX(MAX(buf->capacity * 2, 64), buf->length + length + 1);
        buf->data = mem_resize(buf->data, buf->capacity, 1);
    }
    if (length)
        memcpy(buf->data + buf->length, bytes, length);
    buf->length += length;
    buf->data[buf->length] = '\0';
}

void buf_add_str(struct buf *buf, const char *text)
{
    buf_add(buf, text, strlen(text));
}

void buf_add_char(struct buf *buf, char c)
{
    buf_add(buf, &c, 1);
}

void buf_printf(struct buf *buf, const char *format, ...)
{
    AUTO_FREE char *text = STR_FORMAT_ARGS(format);

    buf_add_str(buf, text);
}

void buf_separate(struct buf *buf, const char *separator)
{
    if (buf->length)
        buf_add_str(buf, separator);
}

void buf_consume(struct buf *buf, size_t length)
{
    assert(length <= buf->length);
    if (!length)
        return;
    buf->length -= length;
    memmove(buf->data, buf->data + length, buf->length + 1);
}

const char *buf_text(const struct buf *buf)
{
    return buf->data ? buf->data : "";
}

char *buf_take(struct buf *buf)
{
    return buf->data ? TAKE(*buf).data : mem_zeroed(1);
}

void buf_done(struct buf *buf)
{
    free(TAKE(*buf).data);
}
