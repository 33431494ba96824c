/* sreport: use by account and user over a period. */
#include <inttypes.h>
#include <stdio.h>

#include "cli/clusters.h"
#include "cli/commands.h"
#include "cli/options.h"
#include "cli/output/times.h"
#include "cli/output/tres.h"
#include "cli/say.h"
#include "cli/sreport/request.h"

#define RULE "--------------------------------------------------------------------------------"

enum {
    TIME_WIDTH_MIN = 8,
    TREE_WIDTH = -20,
};

struct cells {
    VEC_OF(struct report_cell);
};

static void print_title(const struct sreport_request *request)
{
    const struct period *period = &request->period;
    const char *form = request->source.view.time_form;
    int64_t now_ms = request->source.view.now_ms;
    AUTO_FREE char *start = times_format_stamp(period->start_ms, form, now_ms);
    AUTO_FREE char *end = times_format_stamp(period->end_ms - 1, form, now_ms);
    AUTO_FREE char *top = str_format("Top %" PRId64 " Users", request->source.top_count);

    printf(RULE "\n%s %s - %s", request->kind->title ?: top, start, end);
    if (request->kind->make != report_whole_cluster)
        printf(" (%" PRId64 " secs)", (period->end_ms - period->start_ms) / 1000);
    printf("\nUsage reported in %s%s\n" RULE "\n",
           !request->unit->ms    ? ""
           : request->tres.count ? "TRES "
                                 : "CPU ",
           request->unit->title);
}

static struct cells cells_of(const struct sreport_request *request,
                             const struct report_lines *lines, const struct strv *tres)
{
    AUTO(tallies) capacity = tres_of_cluster(&request->source.view.cluster);
    double length_ms = (double)(request->period.end_ms - request->period.start_ms);
    struct cells cells = {0};

    vec_each (line, lines)
        vec_each (name, tres)
            *vec_push(&cells) =
                (struct report_cell){line, *name, (double)tallies_get(&capacity, *name) * length_ms,
                                     request->unit, request->tree};
    return cells;
}

static void set_widths(struct sacct_report *report, const struct cells *cells, struct view *view,
                       bool tree)
{
    vec_each (field, &report->fields) {
        const struct column *column = field->column;

        if (tree && str_equal(column->header, "Account") && field->width == column->width)
            field->width = TREE_WIDTH;
        if (field->width)
            continue;
        field->width = (int)MAX(strlen(column->header), TIME_WIDTH_MIN);
        vec_each (cell, cells) {
            AUTO_FREE char *text = column_text(column, &(struct row){view, .item = cell});

            field->width = MAX(field->width, (int)strlen(text));
        }
    }
}

static struct strv resources_of(const struct sreport_request *request)
{
    struct strv tres = {0};

    if (strv_contains(&request->tres, "all"))
        return tres_names(&request->source.view.cluster);
    strv_add_all(&tres, request->tres.items);
    if (!tres.count)
        strv_add(&tres, "cpu");
    return tres;
}

static void print(struct sreport_request *request, struct sacct_report *report)
{
    struct view *view = &request->source.view;
    AUTO(strv) tres = resources_of(request);

    request->source.ranked_by = tres.items[0];

    AUTO(report_lines) lines = request->kind->make(&request->source);
    struct cells cells = cells_of(request, &lines, &tres);
    set_widths(report, &cells, view, request->tree);
    if (!request->style.no_header)
        print_title(request);
    sacct_report_open(report, &request->style);
    vec_each (cell, &cells)
        sacct_report_print_row(report, &(struct row){view, .item = cell});
    vec_free(&cells);
}

static int load(struct sreport_request *request, struct error *err)
{
    AUTO(client) client = client_open(NULL);
    struct report_source *source = &request->source;

    if (view_load_nodes(&source->view, &client, NULL, err) < 0 ||
        (request->clusters &&
         clusters_check(request->clusters, source->view.cluster.name, err) < 0) ||
        client_call(&client, MSG_GET_BOOK, NULL, MSG_BOOK, &source->book, err) < 0)
        return -1;
    return uses_load(&source->uses, &client, request->period, err);
}

static char *usual_format(const struct sreport_request *request)
{
    const struct report_kind *kind = request->kind;

    if (request->tres.count)
        return str_format("%s,TresName,%s", kind->lead, kind->times);
    return str_format("%s,%s%s", kind->lead, kind->times,
                      kind->make == report_whole_cluster ? "" : ",Energy");
}

int sreport_main(int argc, char **argv)
{
    AUTO(sreport_request) request = {.source.view = view_open()};
    AUTO(error) err = {0};

    if (sreport_request_parse(&request, argc, argv, &err) < 0) {
        options_complain(&err);
        return 1;
    }

    AUTO(sacct_report) report = sacct_report_new(sreport_columns, &request.style);
    AUTO_FREE char *usual = usual_format(&request);
    if (sacct_report_add_fields(&report, request.format ?: usual, &err) < 0 ||
        load(&request, &err) < 0)
        return say_error("%s", err.text);
    print(&request, &report);
    return 0;
}
