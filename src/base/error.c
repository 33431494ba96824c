#include "base/error.h"

#include <errno.h>
#include <string.h>

#include "base/str.h"

void error_fill(struct error *err, int code, const char *format, ...)
{
    if (!err)
        return;
    str_move(&err->text, STR_FORMAT_ARGS(format));
    err->code = code;
}

void error_fill_sys(struct error *err, const char *format, ...)
{
    int code = errno;
    AUTO_FREE char *action = STR_FORMAT_ARGS(format);

    error_fill(err, code, "%s: %s", action, strerror(code));
}

void error_prepend(struct error *err, const char *format, ...)
{
    AUTO_FREE char *context = STR_FORMAT_ARGS(format);

    if (err)
        error_fill(err, err->code, "%s: %s", context, err->text);
}

void error_append(struct error *err, const char *format, ...)
{
    AUTO_FREE char *advice = STR_FORMAT_ARGS(format);

    if (err)
        error_fill(err, err->code, "%s\n%s", err->text, advice);
}

void error_done(struct error *err)
{
    free(err->text);
    *err = (struct error){0};
}
