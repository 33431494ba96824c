#include "net/watchdog.h"

#include <fcntl.h>
#include <sys/socket.h>
#include <unistd.h>

#include "base/str.h"
#include "os/spawn.h"

enum {
    FEEDS_PER_LIMIT = 3
};

static void feed(uv_timer_t *timer)
{
    static const char word[] = "WATCHDOG=1";
    const struct watchdog *watchdog = timer->data;

    send(watchdog->fd, word, sizeof word - 1, MSG_DONTWAIT | MSG_NOSIGNAL);
}

void watchdog_start(struct watchdog *watchdog, uv_loop_t *loop)
{
    int64_t limit_us;

    /* The variables may have been meant for a parent. */
    if (!str_to_int(getenv("WATCHDOG_PID") ?: "", getpid(), getpid(), &(int64_t){0}) ||
        !str_to_int(getenv("WATCHDOG_USEC") ?: "", 1, INT64_MAX, &limit_us))
        return;
    watchdog->fd = fcntl(spawn_channel(), F_DUPFD_CLOEXEC, 0);
    uv_timer_init(loop, &watchdog->timer);
    watchdog->timer.data = watchdog;
    uv_timer_start(&watchdog->timer, feed, 0, (uint64_t)MAX(limit_us / 1000 / FEEDS_PER_LIMIT, 1));
}
