#include "web/site.h"

#include "os/clock.h"

void site_done(struct site *site)
{
    names_done(&site->names);
    series_set_done(&site->series);
}

struct client site_client(const struct site *site)
{
    struct client client = client_open(site->run_dir);

    client.is_anonymous = true;
    return client;
}

const char *site_user(struct site *site, int64_t uid)
{
    pthread_mutex_lock(&site->lock);
    const char *name = names_user(&site->names, uid);
    pthread_mutex_unlock(&site->lock);
    return name;
}

int site_look(struct site *site, struct board *board, struct error *err)
{
    AUTO(client) client = site_client(site);

    if (board_fetch(&client, board, err) < 0)
        return -1;
    pthread_mutex_lock(&site->lock);
    if (board->hides_jobs)
        series_set_done(&site->series); /* they may have been public until a reload */
    else
        series_set_add(&site->series, board, clock_wall_ms());
    pthread_mutex_unlock(&site->lock);
    return 0;
}

struct series site_series(struct site *site, int64_t job_id)
{
    pthread_mutex_lock(&site->lock);
    struct series copy = series_set_copy(&site->series, job_id);
    pthread_mutex_unlock(&site->lock);
    return copy;
}
