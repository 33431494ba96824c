#include "base/buf.h"

#include <assert.h>
#include <string.h>

#include "base/str.h"

char *buf_extend(struct buf *buf, size_t length)
{
    if (!buf->data || buf->length + length >= buf->capacity) {
        buf->capacity = MAX(MAX(buf->capacity * 2, 64), buf->length + length + 1);
        buf->data = mem_resize(buf->data, buf->capacity, 1);
    }
    buf->length += length;
    buf->data[buf->length] = '\0';
    return buf->data + buf->length - length;
}

void buf_add(struct buf *buf, const void *bytes, size_t length)
{
    char *to = buf_extend(buf, length);

    if (length)
        memcpy(to, bytes, length);
}

void buf_add_str(struct buf *buf, const char *text)
{
    buf_add(buf, text, strlen(text));
}

/* Several times as fast as printf(), which tells in a long listing. */
void buf_add_int(struct buf *buf, int64_t number)
{
    char digits[sizeof "-9223372036854775808"], *end = digits + sizeof digits, *start = end;
    uint64_t size = number < 0 ? -(uint64_t)number : (uint64_t)number;

    do
        *--start = (char)('0' + size % 10);
    while (size /= 10);
    if (number < 0)
        *--start = '-';
    buf_add(buf, start, (size_t)(end - start));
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
