/* A growing run of bytes. A zeroed buf is empty, and `data` is always NUL-terminated once set. */
#pragma once

#include "base/mem.h"

struct buf {
    char *data;
    size_t length;
    size_t capacity;
};

/* Adds `length` bytes for the caller to fill, and gives the first. */
char *buf_extend(struct buf *buf, size_t length) __attribute__((returns_nonnull));
void buf_add(struct buf *buf, const void *bytes, size_t length);
void buf_add_str(struct buf *buf, const char *text);
void buf_add_int(struct buf *buf, int64_t number);
void buf_printf(struct buf *buf, const char *format, ...) PRINTF_LIKE(2, 3);
/* Adds `separator` unless the buf is empty: call it before each item of a list. */
void buf_separate(struct buf *buf, const char *separator);
/* Removes the first `length` bytes. */
void buf_consume(struct buf *buf, size_t length);
/* The contents as a string; "" when empty. */
const char *buf_text(const struct buf *buf);
/* The contents as a string that the caller frees. The buf is left empty. */
char *buf_take(struct buf *buf) __attribute__((returns_nonnull));
void buf_done(struct buf *buf);

static inline void buf_add_char(struct buf *buf, char c)
{
    if (buf->length + 1 >= buf->capacity) {
        buf_add(buf, &c, 1);
        return;
    }
    buf->data[buf->length++] = c;
    buf->data[buf->length] = '\0';
}
