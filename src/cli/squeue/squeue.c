/* squeue: the jobs that are live or ended lately, or their running steps. */
#include <errno.h>
#include <stdio.h>

#include "cli/clusters.h"
#include "cli/commands.h"
#include "cli/options.h"
#include "cli/output/listing.h"
#include "cli/say.h"
#include "cli/squeue/folds.h"
#include "cli/squeue/keys.h"
#include "cli/squeue/plan.h"

/* One look at the queue. A job becomes text as it arrives, so a long queue takes little memory. */
struct look {
    const struct squeue_request *request;
    struct plan *plan;
    struct client client;
    struct view view;
    struct listing listing;
    struct document document;
    struct job_list folds;
    bool any_came;
};

static void look_done(struct look *look)
{
    client_done(&look->client);
    view_done(&look->view);
    listing_done(&look->listing);
    document_done(&look->document);
    folds_free(&look->folds);
}

static void add_line(struct look *look, const struct job *job)
{
    struct row row = {&look->view, job};

    if (look->request->display.json)
        document_add(&look->document, squeue_keys, &row);
    else
        listing_add(&look->listing, &row);
}

static void add_tasks(struct look *look, const struct job *job)
{
    if (!look->request->each_task || !job->array.waiting.count) {
        add_line(look, job);
        return;
    }

    struct job task = *job;
    task.array.waiting = (struct spans){0};
    spans_each(index, &job->array.waiting)
    {
        task.array.task = index;
        add_line(look, &task);
    }
}

static void add_job(struct look *look, const struct job *job)
{
    if (!look->request->each_partition) {
        add_tasks(look, job);
        return;
    }

    const struct strv *wanted = &look->plan->selection.filter.partitions;
    AUTO(strv) partitions = {0};
    struct job in_one = *job;
    strv_split(&partitions, job_partition(job) ?: "", ",");
    vec_each (partition, &partitions) {
        in_one.partition = *partition;
        if (!wanted->count || strv_contains(wanted, *partition))
            add_tasks(look, &in_one);
    }
}

static bool is_wanted(const struct look *look, struct job *job)
{
    const struct selection *selection = &look->plan->selection;

    /* No job holds a licence here. */
    return !look->request->licenses && selection_has_state(selection, job->state) &&
           selection_narrow(selection, job);
}

static void on_job(void *context, struct job *job)
{
    struct look *look = context;
    const struct squeue_request *request = look->request;
    bool folds = !request->each_task && !request->unfolded && !request->display.json;

    look->any_came = true;
    if (is_wanted(look, job) && !(folds && folds_take(&look->folds, job)))
        add_job(look, job);
}

static int check_job_exists(struct look *look, struct error *err)
{
    struct job_query query = {.filter.ids = look->plan->selection.filter.ids};
    AUTO(job_page) found = {0};

    if (client_list(&look->client, MSG_LIST_JOBS, &query, &found, err) < 0)
        return -1;
    return found.jobs.count ? 0 : error_set(err, ENOENT, "Invalid job id specified");
}

static int list_jobs(struct look *look, struct error *err)
{
    AUTO(strv) members = plan_members(look->plan, look->request);
    struct job_query query = {look->plan->selection.filter, .members = members,
                              .with_forecasts =
                                  !members.count || strv_contains(&members, "forecast")};
    struct page_reader reader = {on_job, .context = look};

    if (client_read(&look->client, MSG_LIST_JOBS, &query, reader, err) < 0)
        return -1;
    vec_each (fold, &look->folds)
        add_job(look, fold);
    /* One job that is unknown is an error; one that only fails to match is not. */
    return query.filter.ids.count == 1 && !look->any_came ? check_job_exists(look, err) : 0;
}

static int list_steps(struct look *look, struct error *err)
{
    const struct selection *selection = &look->plan->selection;
    struct job_query query = {selection->filter, .with_steps = true};

    if (client_list(&look->client, MSG_LIST_JOBS, &query, &look->view.page, err) < 0)
        return -1;
    vec_each (job, &look->view.page.jobs) {
        if (!is_wanted(look, job))
            continue;

        AUTO(rows) steps = rows_of_steps(&(struct row){&look->view, job});
        vec_each (row, &steps)
            if (!state_is_final(row->step->state) && selection_has_step(selection, job, row->step))
                listing_add(&look->listing, row);
    }
    return 0;
}

static int load_cluster(struct look *look, struct error *err)
{
    if (look->request->nodes || look->request->display.json)
        return view_load_nodes(&look->view, &look->client, NULL, err);
    if (plan_needs_outline(look->plan, look->request))
        return clusters_load_outline(&look->client, &look->view.cluster, err);
    return 0;
}

/* Tools match this from the start of the line, so it has no "squeue: ". */
static int fail_to_load(const struct error *err)
{
    fprintf(stderr, "slurm_load_jobs error: %s\n", err->text);
    return 1;
}

static int show(const struct squeue_request *request, struct plan *plan)
{
    const struct display *display = &request->display;
    AUTO(look) look = {request, plan, client_open(NULL), view_open(), {&plan->table, &plan->order}};
    AUTO(error) err = {0};

    look.view.sizes.as_is = request->no_convert;
    if (load_cluster(&look, &err) < 0)
        return fail_to_load(&err);
    if (display_check_cluster(display, &look.view, &err) < 0 ||
        plan_fit(plan, request, &look.view, &err) < 0)
        return say_error("%s", err.text);
    if ((request->steps ? list_steps : list_jobs)(&look, &err) < 0)
        return fail_to_load(&err);

    if (display->json) {
        document_print(&look.document, "jobs", &look.view);
    } else {
        display_print_heading(display, &look.view);
        listing_print(&look.listing, !display->no_header, stdout);
    }
    return 0;
}

int squeue_main(int argc, char **argv)
{
    AUTO(squeue_request) request = {0};
    AUTO(plan) plan = {0};
    AUTO(error) err = {0};
    int status;

    if (squeue_request_parse(&request, argc, argv, &err) < 0 ||
        plan_init(&plan, &request, &err) < 0) {
        options_complain(&err);
        return 1;
    }
    do
        status = show(&request, &plan);
    while (status == 0 && display_again(&request.display));
    return status;
}
