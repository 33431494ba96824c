#include "model/limits.h"

#include <errno.h>
#include <sys/resource.h>

#include "base/str.h"
#include "base/strv.h"

/* Slurm has no names for the rest, so they go with ALL and NONE. */
static const char *const names[RLIM_NLIMITS] = {
    [RLIMIT_AS] = "AS",         [RLIMIT_CORE] = "CORE",   [RLIMIT_CPU] = "CPU",
    [RLIMIT_DATA] = "DATA",     [RLIMIT_FSIZE] = "FSIZE", [RLIMIT_MEMLOCK] = "MEMLOCK",
    [RLIMIT_NOFILE] = "NOFILE", [RLIMIT_NPROC] = "NPROC", [RLIMIT_RSS] = "RSS",
    [RLIMIT_STACK] = "STACK",
};

static bool covers(const char *word, int number)
{
    return strcasecmp(word, "ALL") == 0 ||
           (names[number] && strcasecmp(str_after(word, "RLIMIT_") ?: word, names[number]) == 0);
}

struct bitmap limits_select(const char *list, bool named)
{
    AUTO(strv) words = {0};
    struct bitmap selected = {0};

    strv_split(&words, list, ", ");
    for (int number = 0; number < RLIM_NLIMITS; number++) {
        bool is_named = false;

        vec_each (word, &words)
            is_named |= covers(*word, number);
        if (is_named == named)
            bitmap_set(&selected, number);
    }
    return selected;
}

int limits_check(const char *list, struct error *err)
{
    AUTO(strv) words = {0};

    strv_split(&words, list, ", ");
    vec_each (word, &words) {
        AUTO(bitmap) named = limits_select(*word, true);

        if (!bitmap_count(&named) && strcasecmp(*word, "NONE") != 0)
            return error_set(err, EDOM,
                             "Bad rlimit name: %s\nGive ALL, NONE, or some of AS, CORE, CPU, DATA, "
                             "FSIZE, MEMLOCK, NOFILE, NPROC, RSS and STACK.",
                             *word);
    }
    return 0;
}
