#include "os/rlimit.h"

#include <sys/resource.h>

static void set_soft(int resource, rlim_t wanted)
{
    struct rlimit limit;

    if (getrlimit(resource, &limit) == 0) {
        limit.rlim_cur = MIN(wanted, limit.rlim_max);
        setrlimit(resource, &limit);
    }
}

void rlimit_raise_open_files(void)
{
    set_soft(RLIMIT_NOFILE, RLIM_INFINITY);
}

int64_t rlimit_open_files(void)
{
    struct rlimit limit;

    return getrlimit(RLIMIT_NOFILE, &limit) == 0 ? (int64_t)MIN(limit.rlim_cur, INT32_MAX)
                                                 : INT32_MAX;
}

void rlimit_apply(const struct ints *soft_limits, const struct bitmap *except)
{
    for (int resource = 0; resource < RLIM_NLIMITS && (size_t)resource < soft_limits->count;
         resource++) {
        int64_t wanted = soft_limits->items[resource];

        if (!bitmap_has(except, resource))
            set_soft(resource, wanted < 0 ? RLIM_INFINITY : (rlim_t)wanted);
    }
}
