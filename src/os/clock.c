#include "os/clock.h"

#include <limits.h>
#include <poll.h>
#include <time.h>

static int64_t read_us(clockid_t clock)
{
    struct timespec now;

    clock_gettime(clock, &now);
    return (int64_t)now.tv_sec * 1000000 + now.tv_nsec / 1000;
}

int64_t clock_wall_ms(void)
{
    return read_us(CLOCK_REALTIME) / 1000;
}

int64_t clock_steady_ms(void)
{
    return clock_steady_us() / 1000;
}

int64_t clock_steady_us(void)
{
    return read_us(CLOCK_MONOTONIC);
}

int64_t clock_thread_ms(void)
{
    return read_us(CLOCK_THREAD_CPUTIME_ID) / 1000;
}

int clock_until(int64_t deadline_ms)
{
    int64_t left = deadline_ms - clock_steady_ms();

    return deadline_ms ? (int)MIN(MAX(left, 0), INT_MAX) : -1;
}

void clock_sleep(int ms)
{
    poll(NULL, 0, ms);
}
