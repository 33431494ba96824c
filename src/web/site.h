/*
 * What the page and the metrics are made from. Each connection has a thread, and all share this.
 *
 * Every request to the controller is anonymous, so that a visitor sees only what is public whoever
 * started the helper.
 */
#pragma once

#include <pthread.h>

#include "client/board.h"
#include "client/names.h"
#include "web/series.h"

struct site {
    const char *run_dir;
    pthread_mutex_t lock; /* of the next two */
    struct names names;
    struct series_set series;
};

void site_done(struct site *site);

struct client site_client(const struct site *site);
/* The text lasts as long as the site. */
const char *site_user(struct site *site, int64_t uid);
/* Fetches the board, and adds what it says of each job to that job's series. */
int site_look(struct site *site, struct board *board, struct error *err);
/* A copy, which is empty if the job has none. */
struct series site_series(struct site *site, int64_t job_id);
