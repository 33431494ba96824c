#include "cli/srun/exchange.h"

#include "base/str.h"

static void meeting_done(struct meeting *meeting)
{
    barrier_done(&meeting->barrier);
    bitmap_done(&meeting->missing);
}

void exchange_done(struct exchange *exchange)
{
    vec_each (meeting, &exchange->meetings)
        meeting_done(meeting);
    vec_free(&exchange->meetings);
    vec_free(&exchange->fetches);
}

static bool includes(const struct barrier *barrier, size_t node)
{
    return !barrier->nodes.count || bitmap_has(&barrier->nodes, (int)node);
}

static struct meeting *find_meeting(struct exchange *exchange, size_t node,
                                    const struct barrier *barrier)
{
    vec_each (meeting, &exchange->meetings)
        if (str_equal(meeting->barrier.name, barrier->name) &&
            bitmap_has(&meeting->missing, (int)node))
            return meeting;

    struct meeting *meeting = vec_push(&exchange->meetings);
    meeting->barrier.name = str_copy(barrier->name);
    for (size_t i = 0; i < exchange->parts->count; i++)
        if (includes(barrier, i))
            bitmap_set(&meeting->missing, (int)i);
    bitmap_add_all(&meeting->barrier.nodes, &meeting->missing);
    return meeting;
}

void exchange_arrive(struct exchange *exchange, size_t node, const struct barrier *barrier)
{
    struct meeting *meeting = find_meeting(exchange, node, barrier);

    bitmap_clear(&meeting->missing, (int)node);
    strv_add_all(&meeting->barrier.data, barrier->data.items);
}

static struct link *link_of_rank(const struct exchange *exchange, int64_t rank)
{
    return &exchange->parts->items[exchange->roster->tasks.items[rank].part].link;
}

void exchange_ask(struct exchange *exchange, const struct fetch *fetch)
{
    if (!roster_find(exchange->roster, fetch->rank) ||
        (size_t)fetch->asker >= exchange->parts->count)
        return;
    *vec_push(&exchange->fetches) = (struct fetch){fetch->asker, fetch->rank};
    link_send(link_of_rank(exchange, fetch->rank), MSG_FETCH, fetch);
}

void exchange_answer(struct exchange *exchange, const struct fetch *fetch)
{
    vec_each (asked, &exchange->fetches) {
        if (asked->asker == fetch->asker && asked->rank == fetch->rank) {
            link_send(&exchange->parts->items[fetch->asker].link, MSG_FETCHED, fetch);
            vec_remove(&exchange->fetches, (size_t)(asked - exchange->fetches.items));
            return;
        }
    }
}

/* Returns whether it is over. */
static bool settle_meeting(struct parts *parts, struct meeting *meeting)
{
    struct barrier *barrier = &meeting->barrier;

    bitmap_each (node, &meeting->missing)
        barrier->broken |= parts->items[node].link.fd < 0;
    if (!barrier->broken && bitmap_count(&meeting->missing))
        return false;
    bitmap_each (node, &barrier->nodes)
        if (!bitmap_has(&meeting->missing, node))
            link_send(&parts->items[node].link, MSG_BARRIER, barrier);
    return true;
}

void exchange_settle(struct exchange *exchange)
{
    for (size_t i = 0; i < exchange->meetings.count;) {
        if (!settle_meeting(exchange->parts, &exchange->meetings.items[i])) {
            i++;
            continue;
        }
        meeting_done(&exchange->meetings.items[i]);
        vec_remove(&exchange->meetings, i);
    }
    for (size_t i = exchange->fetches.count; i > 0; i--) {
        struct fetch asked = exchange->fetches.items[i - 1];

        if (link_of_rank(exchange, asked.rank)->fd < 0)
            exchange_answer(exchange, &asked);
    }
}
