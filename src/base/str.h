/* Heap strings. They hold bytes, not necessarily UTF-8. */
#pragma once

#include "base/mem.h"

/* NULL gives NULL. */
char *str_copy(const char *text);
char *str_copy_n(const char *text, size_t length);
char *str_of_int(int64_t number);
char *str_format(const char *format, ...) PRINTF_LIKE(1, 2) __attribute__((returns_nonnull));
char *str_vformat(const char *format, va_list args) PRINTF_LIKE(1, 0);

/* In a variadic function whose last named parameter is `format`: the formatted string. */
#define STR_FORMAT_ARGS(format)                   \
    ({                                            \
        va_list args_;                            \
        va_start(args_, format);                  \
        char *text_ = str_vformat(format, args_); \
        va_end(args_);                            \
        text_;                                    \
    })

/* Both free what `slot` held. str_set() stores a copy; str_move() takes ownership. */
void str_set(char **slot, const char *text);
void str_move(char **slot, char *text);

/* NULL equals only NULL. */
bool str_equal(const char *a, const char *b);
/* What follows `prefix` in `text`, or NULL if it does not start so. */
const char *str_after(const char *text, const char *prefix);
/*
 * Puts `?` for each byte that could forge a line, drive a terminal or choke a reader: control
 * characters, Unicode's line breaks and overrides of direction, and whatever is not UTF-8.
 */
void str_make_printable(char *text, size_t length);
/* The same in a copy. NULL gives NULL. */
char *str_printable(const char *text);

/* Parses all of `text` as a decimal number from `min` to `max`. */
bool str_to_int(const char *text, int64_t min, int64_t max, int64_t *number);

/* "s" unless `count` is 1. */
const char *str_plural(int64_t count);
