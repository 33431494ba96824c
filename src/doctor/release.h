/* Releases of Slurm, as numbers such as 2205 for 22.05. 0 is one that is not known. */
#pragma once

#include "base/mem.h"

#define RELEASE_FORMAT "%d.%02d"
#define RELEASE_PARTS(release) (release) / 100, (release) % 100

enum {
    RELEASE_TRIED = 2205 /* the one that tests/doctor runs. Less is known of every other */
};

/* From "22.05" or "22.05.8-4", with or without a package's name before it; otherwise 0. */
int release_parse(const char *text);

static inline bool release_is_before(int release, int other)
{
    return release && release < other;
}
