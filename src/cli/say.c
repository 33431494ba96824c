#include "cli/say.h"

#include <errno.h>

#include "base/str.h"
#include "base/tell.h"

/* Takes ownership of `message`. */
static void say_lines(const char *level, char *message)
{
    AUTO_FREE char *prefix = str_format("%s: %s", program_invocation_short_name, level);

    tell(prefix, message);
    free(message);
}

void say(const char *format, ...)
{
    say_lines("", STR_FORMAT_ARGS(format));
}

int say_error(const char *format, ...)
{
    say_lines("error: ", STR_FORMAT_ARGS(format));
    return 1;
}
