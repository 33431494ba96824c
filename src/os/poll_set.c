#include "os/poll_set.h"

void poll_set_add(struct poll_set *set, struct pollfd watched)
{
    if (watched.fd >= 0)
        *vec_push(&set->watched) = watched;
}

void poll_set_limit(struct poll_set *set, int timeout_ms)
{
    if (timeout_ms < 0 || (set->has_timeout && set->timeout_ms < timeout_ms))
        return;
    set->has_timeout = true;
    set->timeout_ms = timeout_ms;
}

void poll_set_wait(struct poll_set *set)
{
    poll(set->watched.items, set->watched.count, set->has_timeout ? set->timeout_ms : -1);
    vec_each (watched, &set->watched) {
        if (!watched->revents)
            continue;
        while (set->events.count <= (size_t)watched->fd)
            vec_push(&set->events);
        set->events.items[watched->fd] = (short)(set->events.items[watched->fd] | watched->revents);
    }
}

short poll_set_events(const struct poll_set *set, int fd)
{
    if (fd < 0 || (size_t)fd >= set->events.count)
        return 0;
    return set->events.items[fd];
}

void poll_set_done(struct poll_set *set)
{
    vec_free(&set->watched);
    vec_free(&set->events);
}
