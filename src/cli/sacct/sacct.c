/* sacct: jobs and their steps, from the controller's history. */
#include "cli/clusters.h"
#include "cli/commands.h"
#include "cli/options.h"
#include "cli/output/job_cells.h"
#include "cli/sacct/columns.h"
#include "cli/sacct/keys.h"
#include "cli/sacct/request.h"
#include "cli/sacct/window.h"
#include "cli/say.h"

struct sacct {
    struct sacct_request request;
    struct window window;
    struct view view;
    struct document document;
};

static void sacct_done(struct sacct *sacct)
{
    sacct_request_done(&sacct->request);
    view_done(&sacct->view);
    document_done(&sacct->document);
}

static int compare_jobs(const void *a, const void *b)
{
    int64_t first = cell_id_rank(&(struct row){.job = a});
    int64_t second = cell_id_rank(&(struct row){.job = b});

    return COMPARE(first, second)
               ?: COMPARE(((const struct job *)a)->attempt, ((const struct job *)b)->attempt);
}

static int load(struct sacct *sacct, struct error *err)
{
    const struct sacct_request *request = &sacct->request;
    struct view *view = &sacct->view;
    AUTO(client) client = client_open(NULL);
    struct job_query query = {request->selection.filter,
                              .with_steps = !request->allocations ||
                                            sacct_report_has(&request->report, "ConsumedEnergy") ||
                                            sacct_report_has(&request->report, "ConsumedEnergyRaw"),
                              .with_attempts = request->duplicates};

    if ((request->clusters || request->json || sacct_report_has(&request->report, "Cluster")) &&
        clusters_load_outline(&client, &view->cluster, err) < 0)
        return -1;
    if (request->clusters && !clusters_include(request->clusters, view->cluster.name))
        return 0;

    /* The controller would match the state that a job has now, not those that it has had. */
    query.filter.states = (struct bitmap){0};
    query.filter.since_ms = sacct->window.since_ms;
    query.filter.until_ms = request->duplicates ? 0 : sacct->window.until_ms;
    if (client_list(&client, MSG_LIST_HISTORY, &query, &view->page, err) < 0)
        return -1;
    vec_sort(&view->page.jobs, compare_jobs);
    return 0;
}

static struct rows wanted_steps(const struct sacct *sacct, const struct row *job_row)
{
    const struct sacct_request *request = &sacct->request;
    AUTO(rows) all = request->allocations ? (struct rows){0} : rows_of_steps(job_row);
    struct rows wanted = {0};

    vec_each (row, &all)
        if (selection_has_step(&request->selection, row->job, row->step) &&
            window_has_step(&sacct->window, row->step))
            *vec_push(&wanted) = *row;
    return wanted;
}

static void print_step(const struct sacct *sacct, struct row row)
{
    struct step step = *row.step;

    if (sacct->request.truncate)
        window_clip(&sacct->window, row.view->now_ms, &step.start_ms, &step.end.at_ms);
    row.step = &step;
    sacct_report_print_row(&sacct->request.report, &row);
}

static void add_attempt(struct sacct *sacct, struct job job)
{
    const struct sacct_request *request = &sacct->request;
    struct row row = {&sacct->view, &job};

    if (!window_has_job(&sacct->window, &request->selection, &job) ||
        !criteria_match(&request->criteria, &row))
        return;
    if (request->truncate)
        window_clip(&sacct->window, sacct->view.now_ms, &job.start_ms, &job.end_ms);

    AUTO(rows) steps = wanted_steps(sacct, &row);
    if (request->json) {
        document_add_object(&sacct->document, sacct_job_object(&row, &steps));
        return;
    }
    if (request->allocations || selection_has_whole_job(&request->selection, &job))
        sacct_report_print_row(&request->report, &row);
    vec_each (step_row, &steps)
        print_step(sacct, *step_row);
}

static void add_tasks(struct sacct *sacct, const struct job *job)
{
    struct job task = *job;

    task.array.waiting = (struct spans){0};
    spans_each(index, &job->array.waiting)
    {
        task.array.task = index;
        add_attempt(sacct, task);
    }
}

static void add_job(struct sacct *sacct, const struct job *job)
{
    if (sacct->request.each_task && job->array.waiting.count)
        add_tasks(sacct, job);
    else
        add_attempt(sacct, *job);
}

static void print(struct sacct *sacct)
{
    const struct sacct_request *request = &sacct->request;

    sacct->view.sizes = request->sizes;
    if (!request->no_header && !request->json)
        sacct_report_print_header(&request->report);
    vec_each (job, &sacct->view.page.jobs)
        if (selection_narrow(&request->selection, job))
            add_job(sacct, job);
    if (request->json)
        document_print(&sacct->document, "jobs", &sacct->view);
}

int sacct_main(int argc, char **argv)
{
    AUTO(sacct) sacct = {.request.report.columns = sacct_columns, .view = view_open()};
    AUTO(error) err = {0};
    struct sacct_request *request = &sacct.request;

    if (sacct_request_parse(request, argc, argv, &err) < 0 ||
        window_parse(&sacct.window, request->since, request->until, &request->selection,
                     sacct.view.now_ms, &err) < 0) {
        options_complain(&err);
        return 1;
    }
    if (request->print_help) {
        request->print_help(&request->report);
        return 0;
    }
    if (load(&sacct, &err) < 0)
        return say_error("%s", err.text);
    print(&sacct);
    return 0;
}
