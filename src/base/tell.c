#include "base/tell.h"

#include <stdio.h>

#include "base/str.h"
#include "base/strv.h"

void tell(const char *prefix, const char *message)
{
    AUTO(strv) lines = {0};

    strv_split(&lines, message, "\n");
    fflush(stdout);
    vec_each (line, &lines) {
        for (char *tab = *line; (tab = strchr(tab, '\t'));)
            *tab = ' ';

        AUTO_FREE char *printable = str_printable(*line);
        fprintf(stderr, "%s%s\n", prefix, printable);
    }
}

int tell_failure(const char *message)
{
    tell("berth: error: ", message);
    return 1;
}
