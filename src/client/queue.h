/* The head of the queue, for views that cannot show all of it. */
#pragma once

#include "client/client.h"

/* The members of a job that the views need. */
#define QUEUE_MEMBERS                                                                   \
    "id uid state reason limit_code priority array partition spec.name spec.partition " \
    "spec.demand spec.time_limit_min submit_ms start_ms end_ms suspend_ms paused_ms "   \
    "grants.node grants.gpus.share"

enum {
    QUEUE_ROWS_MAX = 500
};

/* Each list has at most QUEUE_ROWS_MAX. */
struct queue {
    struct job_list waiting; /* highest priority first */
    struct job_list running; /* newest first */
};

/* Gives `reader` those members of each job that has not ended. */
int queue_read(struct client *client, const char *members, struct page_reader reader,
               struct error *err);
/* A reader's `on_job`, whose context is a queue. It takes the job if that is among the first. */
void queue_offer(void *context, struct job *job);
void queue_done(struct queue *queue);

/* "2", or for a part of one GPU what --gres would say. NULL if it has none and wants none. */
char *queue_gpus_of(const struct job *job);
