/*
 * The one way to fail: return -1 and fill a `struct error`. Only programs print one.
 *
 * The text says what failed, on what and why. Further lines say what to do about it. Where tools
 * match a message of Slurm's, that message is the first line and the cause is the second.
 */
#pragma once

#include "base/mem.h"

struct error {
    int code; /* the kind of failure, as an errno value */
    char *text;
};

/* Each of these is -1, so that `return error_set(...)` fails. `err` may be NULL. */
#define error_set(err, code, ...) (error_fill(err, code, __VA_ARGS__), error_result())
/* For a failed system call: takes the code from errno and appends its description. */
#define error_sys(err, ...) (error_fill_sys(err, __VA_ARGS__), error_result())
/* Puts "CONTEXT: " before the text. */
#define error_wrap(err, ...) (error_prepend(err, __VA_ARGS__), error_result())
/* Adds a line of advice. */
#define error_hint(err, ...) (error_append(err, __VA_ARGS__), error_result())

void error_done(struct error *err);

/* The macros' parts. They are macros so that static analysis can see the result. */
void error_fill(struct error *err, int code, const char *format, ...) PRINTF_LIKE(3, 4);
void error_fill_sys(struct error *err, const char *format, ...) PRINTF_LIKE(2, 3);
void error_prepend(struct error *err, const char *format, ...) PRINTF_LIKE(2, 3);
void error_append(struct error *err, const char *format, ...) PRINTF_LIKE(2, 3);

static inline int error_result(void)
{
    return -1;
}
