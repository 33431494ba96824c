#include "client/queue.h"

#include "base/str.h"
#include "model/shape.h"

int queue_read(struct client *client, const char *members, struct page_reader reader,
               struct error *err)
{
    AUTO(job_query) query = {0};

    strv_split(&query.members, members, " ");
    for (enum state state = STATE_PENDING; !state_is_final(state); state++)
        bitmap_set(&query.filter.states, state);
    return client_read(client, MSG_LIST_JOBS, &query, reader, err);
}

void queue_done(struct queue *queue)
{
    vec_each (job, &queue->waiting)
        job_done(job);
    vec_each (job, &queue->running)
        job_done(job);
    vec_free(&queue->waiting);
    vec_free(&queue->running);
}

static bool comes_before(const struct job *a, const struct job *b)
{
    if (a->state != STATE_PENDING)
        return a->start_ms > b->start_ms;
    return job_priority(a) > job_priority(b);
}

void queue_offer(void *context, struct job *job)
{
    struct queue *queue = context;
    struct job_list *list = job->state == STATE_PENDING ? &queue->waiting : &queue->running;
    size_t place = vec_search(other, list, comes_before(job, other));

    if (place == QUEUE_ROWS_MAX)
        return;
    if (list->count == QUEUE_ROWS_MAX) {
        job_done(&list->items[QUEUE_ROWS_MAX - 1]);
        vec_remove(list, QUEUE_ROWS_MAX - 1);
    }
    *vec_insert(list, place) = TAKE(*job);
}

char *queue_gpus_of(const struct job *job)
{
    AUTO(shape) shape = {0};
    AUTO(error) err = {0};
    int64_t count = job->grants.count ? 0 : shape_totals(&job->spec.demand).gpus;

    vec_each (grant, &job->grants)
        count += grant_share(grant) ? 0 : (int64_t)grant->gpus.count;
    if (count)
        return str_of_int(count);
    if (shape_init(&shape, &job->spec.demand, &err) < 0 || !shape.share.kind)
        return NULL;
    return gres_spec_format(
        &(struct gres_spec){(char *)share_names[shape.share.kind], NULL, shape.share.count});
}
