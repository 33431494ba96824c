/* squeue: the jobs that are live or ended lately, or their running steps. */
#include <errno.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "base/str.h"
#include "cli/client.h"
#include "cli/commands.h"
#include "cli/options.h"
#include "cli/output/order.h"
#include "cli/output/partition_cells.h"
#include "cli/output/selection.h"
#include "cli/output/table.h"
#include "cli/say.h"
#include "cli/squeue/columns.h"
#include "cli/squeue/request.h"
#include "model/hostlist.h"
#include "os/host.h"

#define JOB_FORMAT "%.18i %.9P %.8j %.8u %.2t %.10M %.6D %R"
#define LONG_JOB_FORMAT "%.18i %.9P %.8j %.8u %.8T %.10M %.9l %.6D %R"
#define STEP_FORMAT "%.15i %.8j %.9P %.8u %.9M %N"
#define ALL_JOB_FORMAT                                                                           \
    "%a|%b|%c|%d|%e|%f|%g|%h|%i|%j|%k|%l|%m|%n|%o|%p|%q|%r|%s|%t|%u|%v|%w|%x|%y|%z|%A|%B|%C|%D|" \
    "%E|%F|%G|%H|%I|%J|%K|%L|%M|%N|%O|%P|%Q|%R|%S|%T|%U|%V|%W|%X|%Y|%Z"
#define ALL_STEP_FORMAT "%b|%i|%j|%l|%u|%A|%M|%N|%P|%S|%U|"

struct squeue {
    struct squeue_request request;
    struct selection selection;
    struct strv names; /* not in the filter, since their case does not matter here */
    struct strv nodes;
    struct strv hidden; /* partitions */
    struct table table;
    struct order order;
    struct client client;
    struct view view;
};

static void squeue_done(struct squeue *squeue)
{
    squeue_request_done(&squeue->request);
    selection_done(&squeue->selection);
    strv_done(&squeue->names);
    strv_done(&squeue->nodes);
    strv_done(&squeue->hidden);
    table_done(&squeue->table);
    order_done(&squeue->order);
    client_done(&squeue->client);
    view_done(&squeue->view);
}

static const struct column *columns_of(const struct squeue_request *request)
{
    return request->steps ? squeue_step_columns : squeue_job_columns;
}

static const char *letter_format(const struct squeue_request *request)
{
    if (str_equal(request->letter_format, "%all"))
        return request->steps ? ALL_STEP_FORMAT : ALL_JOB_FORMAT;
    if (request->letter_format)
        return request->letter_format;
    return request->steps ? STEP_FORMAT : request->long_form ? LONG_JOB_FORMAT : JOB_FORMAT;
}

static int choose_layout(struct squeue *squeue, struct error *err)
{
    const struct squeue_request *request = &squeue->request;
    const struct column *columns = columns_of(request);

    if (request->name_format && !request->letter_format)
        squeue->table = table_from_names(columns, request->name_format);
    else
        squeue->table = table_from_letters(columns, letter_format(request));
    /* Slurm goes on, and tools that know a newer release's fields count on it. */
    vec_each (field, &squeue->table.unknown)
        say_error("Invalid job %sformat specification: %s", request->steps ? "step " : "", *field);
    squeue->view.sizes.as_is = request->no_convert;
    return order_parse(&squeue->order, columns,
                       request->sort
                           ?: request->steps ? "P,i"
                                             : "P,t,-p",
                       err);
}

static int choose_states(struct selection *selection, const char *list, struct error *err)
{
    if (selection_add_states(selection, list ?: "PD,R,CG", err) == 0)
        return 0;

    AUTO_FREE char *names = selection_state_names();
    return error_set(err, ERANGE, "Invalid job state specified: %s\nValid job states include: %s",
                     err->text, names);
}

static int choose_jobs(struct squeue *squeue, struct error *err)
{
    const struct squeue_request *request = &squeue->request;
    struct selection *selection = &squeue->selection;

    if (selection_add_jobs(selection, request->step_ids ?: "", err) < 0)
        return error_wrap(err, "Invalid job_step id");
    if (selection_add_jobs(selection, request->jobs ?: "", err) < 0)
        return error_wrap(err, "Invalid job id");
    if (selection_add_users(selection, request->users ?: "", err) < 0)
        say_error("Invalid user: %s", err->text);
    strv_split(&selection->filter.partitions, request->partitions ?: "", ",");
    strv_split(&squeue->names, request->names ?: "", ",");
    return choose_states(selection, request->states, err);
}

/* A node may be given by its name, by its host's, or as localhost. */
static int choose_nodes(struct squeue *squeue, struct error *err)
{
    AUTO_FREE char *this_host = host_short_name();
    AUTO(strv) names = {0};

    if (hostlist_expand(&names, squeue->request.nodes, err) < 0)
        return -1;
    vec_each (name, &names) {
        const char *wanted = str_equal(*name, "localhost") ? this_host : *name;
        size_t before = squeue->nodes.count;

        vec_each (status, &squeue->view.cluster.nodes)
            if (str_equal(status->node.name, wanted) || str_equal(status->node.host, wanted))
                strv_add(&squeue->nodes, status->node.name);
        if (squeue->nodes.count == before)
            return error_set(err, ERANGE, "Invalid node name %s", *name);
    }
    return 0;
}

/* What is asked for by name is never hidden. */
static bool may_hide_jobs(const struct squeue *squeue)
{
    const struct squeue_request *request = &squeue->request;

    return squeue->view.page.jobs.count && geteuid() != 0 && !request->all &&
           !request->partitions && !squeue->selection.filter.ids.count;
}

static int load_cluster(struct squeue *squeue, struct error *err)
{
    struct cluster_status *cluster = &squeue->view.cluster;

    if (client_call(&squeue->client, MSG_LIST_NODES, NULL, MSG_CLUSTER, cluster, err) < 0)
        return -1;
    vec_each (partition, &cluster->partitions)
        if (may_hide_jobs(squeue) && !partition_is_visible(partition))
            strv_add(&squeue->hidden, partition->name);
    return 0;
}

static int load(struct squeue *squeue, struct error *err)
{
    const struct squeue_request *request = &squeue->request;
    struct job_query query = {squeue->selection.filter, .with_steps = request->steps};
    /* One job that is unknown is an error; one that only fails to match is not. */
    bool must_exist = query.filter.ids.count == 1 && !request->steps;

    if (must_exist)
        query.filter = (struct job_filter){.ids = query.filter.ids};
    if (client_list(&squeue->client, MSG_LIST_JOBS, &query, &squeue->view.page, err) < 0)
        return -1;
    if (must_exist && !squeue->view.page.jobs.count)
        return error_set(err, ENOENT, "Invalid job id specified");
    if (!request->nodes && !may_hide_jobs(squeue) &&
        !table_has(&squeue->table, column_by_name(columns_of(request), "Cluster")))
        return 0;
    return load_cluster(squeue, err);
}

static bool has_name(const struct strv *names, const struct job *job)
{
    vec_each (name, names)
        if (job->spec.name && strcasecmp(*name, job->spec.name) == 0)
            return true;
    return !names->count;
}

static bool is_wanted(const struct squeue *squeue, const struct job *job)
{
    const struct selection *selection = &squeue->selection;

    return job_filter_matches(&selection->filter, job) && selection_has_job(selection, job->id) &&
           selection_has_state(selection, job->state) && has_name(&squeue->names, job) &&
           !strv_contains(&squeue->hidden, job->spec.partition) &&
           (!squeue->nodes.count || strv_contains(&squeue->nodes, job->grant.node));
}

static void add_running_steps(struct rows *rows, const struct squeue *squeue, struct row job_row)
{
    AUTO(rows) steps = rows_of_steps(&job_row);

    vec_each (row, &steps)
        if (!state_is_final(row->step->state) &&
            selection_has_step(&squeue->selection, &row->step->key))
            *vec_push(rows) = *row;
}

static void print(struct squeue *squeue)
{
    const struct squeue_request *request = &squeue->request;
    AUTO(rows) rows = {0};

    vec_each (job, &squeue->view.page.jobs) {
        struct row row = {&squeue->view, job};

        if (!is_wanted(squeue, job))
            continue;
        if (request->steps)
            add_running_steps(&rows, squeue, row);
        else
            *vec_push(&rows) = row;
    }
    order_sort(&squeue->order, &rows);
    if (request->long_form && !request->no_header)
        table_print_date(&squeue->view);
    table_print(&squeue->table, &rows, !request->no_header);
}

int squeue_main(int argc, char **argv)
{
    AUTO(squeue) squeue = {.client = client_open(NULL), .view = view_open()};
    AUTO(error) err = {0};

    if (squeue_request_parse(&squeue.request, argc, argv, &err) < 0 ||
        choose_jobs(&squeue, &err) < 0 || choose_layout(&squeue, &err) < 0) {
        options_complain(&err);
        return 1;
    }
    if (load(&squeue, &err) < 0) {
        /* Tools match this from the start of the line, so it has no "squeue: ". */
        fprintf(stderr, "slurm_load_jobs error: %s\n", err.text);
        return 1;
    }
    if (squeue.request.nodes && choose_nodes(&squeue, &err) < 0)
        return say_error("%s", err.text);
    print(&squeue);
    return 0;
}
