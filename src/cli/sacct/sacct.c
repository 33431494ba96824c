/* sacct: jobs and their steps, from the controller's history. */
#include "cli/client.h"
#include "cli/commands.h"
#include "cli/options.h"
#include "cli/sacct/request.h"
#include "cli/sacct/window.h"
#include "cli/say.h"

static int load(struct view *view, const struct sacct_request *request, const struct window *window,
                struct error *err)
{
    AUTO(client) client = client_open(NULL);
    struct job_query query = {
        .filter = request->selection.filter,
        .with_steps =
            !request->allocations || sacct_report_has(&request->report, "DerivedExitCode"),
    };

    /* The controller would match the state that a job has now, not those that it has had. */
    query.filter.states = (struct bitmap){0};
    query.filter.since_ms = window->since_ms;
    query.filter.until_ms = window->until_ms;
    if (client_list(&client, MSG_LIST_HISTORY, &query, &view->page, err) < 0)
        return -1;
    if (!sacct_report_has(&request->report, "Cluster"))
        return 0;
    return client_call(&client, MSG_LIST_NODES, NULL, MSG_CLUSTER, &view->cluster, err);
}

static void print_job(const struct sacct_request *request, const struct row *job_row)
{
    AUTO(rows) steps = request->allocations ? (struct rows){0} : rows_of_steps(job_row);

    if (request->allocations || selection_has_whole_job(&request->selection, job_row->job->id))
        sacct_report_print_row(&request->report, job_row);
    vec_each (row, &steps)
        if (selection_has_step(&request->selection, &row->step->key))
            sacct_report_print_row(&request->report, row);
}

int sacct_main(int argc, char **argv)
{
    AUTO(sacct_request) request = {0};
    AUTO(view) view = view_open();
    AUTO(error) err = {0};
    const struct selection *selection = &request.selection;
    struct window window;

    if (sacct_request_parse(&request, argc, argv, &err) < 0 ||
        window_parse(&window, request.since, request.until, selection, view.now_ms, &err) < 0) {
        options_complain(&err);
        return 1;
    }
    if (request.list_fields) {
        sacct_report_print_field_names();
        return 0;
    }
    if (load(&view, &request, &window, &err) < 0)
        return say_error("%s", err.text);

    view.sizes = request.sizes;
    if (!request.no_header)
        sacct_report_print_header(&request.report);
    vec_each (job, &view.page.jobs)
        if (selection_has_job(selection, job->id) && window_has_job(&window, selection, job))
            print_job(&request, &(struct row){&view, job});
    return 0;
}
