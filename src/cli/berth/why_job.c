/* The controller gives the reasons. This adds what only a client knows, such as the local time. */
#include "base/str.h"
#include "cli/berth/why.h"
#include "cli/output/times.h"
#include "model/hostlist.h"

static const struct job *find_job(const struct job_list *jobs, const struct job_ref *ref)
{
    vec_each (job, jobs) {
        AUTO(spans) tasks = job_array_tasks(job);

        if (ref->tasks.count ? spans_have(&tasks, ref->tasks.items->first) : job->id == ref->id)
            return job;
    }
    return NULL;
}

static void print_reason(const struct job *job)
{
    AUTO_FREE char *id = job_format_id(job);

    why_print("Job %s is PENDING (%s).", id, job_reason(job));
}

static void print_forecast(const struct view *view, const struct forecast *forecast)
{
    AUTO_FREE char *at = times_format_stamp(forecast->start_ms, view->time_form, view->now_ms);
    AUTO_FREE char *wait = times_format_span(MAX(forecast->start_ms - view->now_ms, 0) / 1000);

    why_print("It should start by %s, in %s, on %s.", at, wait, forecast->nodes ?: "some node");
}

/* The first node without one stands for the rest. */
static int print_fence(struct client *client, struct view *view, const struct job *job,
                       const struct forecast *forecast, struct error *err)
{
    AUTO(node_query) query = {0};

    hostlist_expand(&query.names, forecast->nodes ?: "", NULL);
    vec_each (grant, &job->grants)
        strv_add(&query.names, grant->node);
    if (query.names.count && view_load_nodes(view, client, &query, err) < 0)
        return -1;
    vec_each (status, &view->cluster.nodes) {
        if (status->node.confinement.no_fence && status->node.inventory.gpus.count) {
            why_print_fence(&status->node);
            break;
        }
    }
    return 0;
}

int why_job(struct client *client, struct view *view, const struct job_ref *ref, struct error *err)
{
    struct job_query query = {.filter.ids = {&(int64_t){ref->id}, 1}};
    AUTO(explanation) explanation = {0};

    if (client_call(client, MSG_EXPLAIN_JOB, ref, MSG_EXPLANATION, &explanation, err) < 0 ||
        client_list(client, MSG_LIST_JOBS, &query, &view->page, err) < 0)
        return -1;

    const struct job *job = find_job(&view->page.jobs, ref);
    if (job && job->state == STATE_PENDING)
        print_reason(job);
    vec_each (cause, &explanation.causes)
        why_print("%s", *cause);
    if (explanation.forecast.start_ms)
        print_forecast(view, &explanation.forecast);
    vec_each (advice, &explanation.advice)
        why_print("%s", *advice);
    if (job && !state_is_final(job->state))
        return print_fence(client, view, job, &explanation.forecast, err);
    return 0;
}
