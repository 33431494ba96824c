#include "cli/say.h"

#include <errno.h>
#include <stdio.h>

#include "base/str.h"
#include "base/strv.h"

/* Takes ownership of `message`. */
static void say_lines(const char *level, char *message)
{
    AUTO(strv) lines = {0};

    strv_split(&lines, message, "\n");
    free(message);
    fflush(stdout);
    vec_each (line, &lines) {
        AUTO_FREE char *printable = str_printable(*line);

        fprintf(stderr, "%s: %s%s\n", program_invocation_short_name, level, printable);
    }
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
