/* The queue, one job with its series, and why a job waits. */
#include <errno.h>
#include <inttypes.h>
#include <math.h>

#include "base/str.h"
#include "client/queue.h"
#include "os/clock.h"
#include "web/documents.h"
#include "web/json.h"

enum {
    SPARK_POINTS = 40
};

static json_t *of_series(struct site *site, int64_t job_id, size_t points_max)
{
    AUTO(series) series = site_series(site, job_id);
    json_t *points = json_array();

    series_shrink(&series, points_max);
    vec_each (point, &series.points)
        json_array_append_new(
            points, json_pack("[Ioo]", point->at_ms,
                              json_figure(point->util < 0 ? -1 : lroundf(point->util)),
                              json_figure(point->used_mib < 0 ? -1 : lroundf(point->used_mib))));
    return json_pack("{sI sI so}", "stepMs", series.step_ms, "memMib", series.mem_mib, "points",
                     points);
}

static json_t *of_job(struct site *site, const struct job *job, size_t points_max)
{
    AUTO_FREE char *label = job_format_id(job), *nodes = grants_nodelist(&job->grants);
    AUTO_FREE char *gpus = queue_gpus_of(job);
    int64_t now_ms = clock_wall_ms();

    // clang-format off
    return json_pack("{sI ss so so so ss so so so sI sI sI sI so}",
        "id", job->id,
        "label", label,
        "name", codec_plain_text(job->spec.name),
        "user", codec_plain_text(site_user(site, job->uid)),
        "partition", codec_plain_text(job_partition(job)),
        "state", state_names[job->state],
        "reason", codec_plain_text(job_reason(job)),
        "gpus", codec_plain_text(gpus),
        "nodes", codec_plain_text(nodes),
        "submitMs", job->submit_ms,
        "waitMs", MAX((job->start_ms ?: job->end_ms ?: now_ms) - job->submit_ms, 0),
        "runMs", job_run_ms(job, now_ms),
        "limitMin", job->spec.time_limit_min,
        "series", of_series(site, job->id, points_max));
    // clang-format on
}

static json_t *of_jobs(struct site *site, const struct job_list *jobs)
{
    json_t *array = json_array();

    vec_each (job, jobs)
        json_array_append_new(array, of_job(site, job, SPARK_POINTS));
    return array;
}

int document_queue(struct site *site, int64_t number, struct buf *out, struct error *err)
{
    AUTO(client) client = site_client(site);
    AUTO(statistics) statistics = {0};
    AUTO(queue) queue = {0};

    (void)number;
    if (queue_read(&client, QUEUE_MEMBERS, (struct page_reader){queue_offer, .context = &queue},
                   err) < 0 ||
        client_call(&client, MSG_GET_STATISTICS, NULL, MSG_STATISTICS, &statistics, err) < 0)
        return -1;
    json_write(out, json_pack("{sI sI si so so}", "waitingCount", statistics.jobs.pending,
                              "runningCount", statistics.jobs.running, "rowsMax", QUEUE_ROWS_MAX,
                              "waiting", of_jobs(site, &queue.waiting), "running",
                              of_jobs(site, &queue.running)));
    return 0;
}

/* An array's id lists all of its tasks too. */
static void pick(void *context, struct job *job)
{
    struct job *wanted = context;

    if (job->id == wanted->id) {
        job_done(wanted);
        *wanted = TAKE(*job);
    }
}

int document_job(struct site *site, int64_t id, struct buf *out, struct error *err)
{
    static const enum message_type listings[] = {MSG_LIST_JOBS, MSG_LIST_HISTORY};
    AUTO(client) client = site_client(site);
    AUTO(job_query) query = {0};
    AUTO(job) job = {id};

    strv_split(&query.members, QUEUE_MEMBERS, " ");
    *vec_push(&query.filter.ids) = id;
    for (size_t i = 0; i < COUNT_OF(listings) && !job.submit_ms; i++)
        if (client_read(&client, listings[i], &query, (struct page_reader){pick, .context = &job},
                        err) < 0)
            return -1;
    if (!job.submit_ms)
        return error_set(err, ENOENT, "There is no job %" PRId64 ", or it is not public.", id);
    json_write(out, of_job(site, &job, SERIES_POINTS_MAX));
    return 0;
}

int document_why(struct site *site, int64_t id, struct buf *out, struct error *err)
{
    AUTO(client) client = site_client(site);
    AUTO(explanation) why = {0};

    if (client_call(&client, MSG_EXPLAIN_JOB, &(struct job_ref){id}, MSG_EXPLANATION, &why, err) <
        0)
        return client_lost_touch(err)
                   ? -1
                   : error_set(err, ENOENT, "No job %" PRId64 " is in the public queue.", id);
    json_write(out, json_pack("{so so sI so}", "causes", json_texts(&why.causes), "advice",
                              json_texts(&why.advice), "startMs", why.forecast.start_ms, "nodes",
                              codec_plain_text(why.forecast.nodes)));
    return 0;
}
