#include "cli/srun/parts.h"

#include <errno.h>

struct part *parts_add(struct parts *parts, int fd)
{
    struct part *part = vec_push(parts);

    *part = (struct part){{fd}, .stdio = {-1, -1, -1}};
    return part;
}

static int by_node(const void *a, const void *b)
{
    int64_t first = ((const struct part *)a)->ready.node_index;
    int64_t second = ((const struct part *)b)->ready.node_index;

    return (first > second) - (first < second);
}

bool parts_settle(struct parts *parts)
{
    vec_each (part, parts)
        if (part->ready.node_count != (int64_t)parts->count)
            return false;
    if (parts->count)
        qsort(parts->items, parts->count, sizeof *parts->items, by_node);
    return parts->count > 0;
}

static bool fits_in(const struct step_ready *ready, size_t place, int64_t task_count)
{
    vec_each (rank, &ready->ranks)
        if (*rank < 0 || *rank >= task_count)
            return false;
    return ready->node && ready->node_index == (int64_t)place && ready->task_count == task_count;
}

int parts_check(const struct parts *parts, struct error *err)
{
    int64_t task_count = parts->items[0].ready.task_count;

    for (size_t i = 0; i < parts->count; i++)
        if (task_count < 1 || task_count > TASKS_MAX ||
            !fits_in(&parts->items[i].ready, i, task_count))
            return error_set(err, EPROTO, "what %s says of the step cannot be true",
                             parts->items[i].ready.node ?: "a node");
    return 0;
}

void parts_watch(const struct parts *parts, struct poll_set *set)
{
    vec_each (part, parts)
        poll_set_add(set, link_pollfd(&part->link));
}

void parts_send(struct parts *parts, enum message_type type, const void *body)
{
    vec_each (part, parts)
        link_send(&part->link, type, body);
}

bool parts_are_connected(const struct parts *parts)
{
    vec_each (part, parts)
        if (part->link.fd >= 0)
            return true;
    return false;
}

bool part_receive(struct part *part, struct message *message)
{
    link_flush(&part->link);
    if (!link_receive(&part->link, message))
        return false;
    if (message->type == MSG_STEP_READY && !part->ready.node)
        part->ready = TAKE(*(struct step_ready *)message->body);
    if (message->type == MSG_STEP_DONE) {
        part->end = TAKE(*(struct step_end *)message->body);
        link_done(&part->link);
    }
    return true;
}

bool part_is_lost(const struct part *part)
{
    return part->link.fd < 0 && !state_is_final(part->end.state);
}

void parts_done(struct parts *parts)
{
    vec_each (part, parts) {
        link_done(&part->link);
        for (size_t i = 0; i < COUNT_OF(part->stdio); i++)
            fd_close_at(&part->stdio[i]);
        step_ready_done(&part->ready);
        step_end_done(&part->end);
    }
    vec_free(parts);
}
