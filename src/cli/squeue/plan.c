#include "cli/squeue/plan.h"

#include <errno.h>
#include <unistd.h>

#include "base/str.h"
#include "cli/output/partition_cells.h"
#include "cli/say.h"
#include "cli/squeue/columns.h"
#include "model/hostlist.h"
#include "os/host.h"

#define JOB_FORMAT "%.18i %.9P %.8j %.8u %.2t %.10M %.6D %R"
#define LONG_JOB_FORMAT "%.18i %.9P %.8j %.8u %.8T %.10M %.9l %.6D %R"
#define START_FORMAT "%.18i %.9P %.8j %.8u %.2t %.19S %.6D %20Y %R"
#define STATE_FORMAT "%.18i %.2t"
#define STEP_FORMAT "%.15i %.8j %.9P %.8u %.9M %N"
#define ALL_JOB_FORMAT                                                                           \
    "%a|%b|%c|%d|%e|%f|%g|%h|%i|%j|%k|%l|%m|%n|%o|%p|%q|%r|%s|%t|%u|%v|%w|%x|%y|%z|%A|%B|%C|%D|" \
    "%E|%F|%G|%H|%I|%J|%K|%L|%M|%N|%O|%P|%Q|%R|%S|%T|%U|%V|%W|%X|%Y|%Z"
#define ALL_STEP_FORMAT "%b|%i|%j|%l|%u|%A|%M|%N|%P|%S|%U|"

/* Those that folding, -r and -P go by. */
#define LINE_MEMBERS "id state reason partition spec.partition array.id array.task array.waiting"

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
    if (request->steps)
        return STEP_FORMAT;
    if (request->start)
        return START_FORMAT;
    if (request->only_state)
        return STATE_FORMAT;
    return request->display.long_form ? LONG_JOB_FORMAT : JOB_FORMAT;
}

static void choose_table(struct plan *plan, const struct squeue_request *request)
{
    if (request->name_format && !request->letter_format)
        plan->table = table_from_names(columns_of(request), request->name_format);
    else
        plan->table = table_from_letters(columns_of(request), letter_format(request));
    /* Slurm goes on, and tools that know a newer release's fields count on it. */
    vec_each (field, &plan->table.unknown)
        say_error("Invalid job %sformat specification: %s", request->steps ? "step " : "", *field);
}

/* With -P, a partition's tier counts before a job's priority, as it does for the scheduler. */
static void add_tiers(struct order *order)
{
    for (size_t i = 0; i < order->count; i++) {
        struct order_key key = order->items[i];

        if (key.column->letter == 'p' || key.column->letter == 'Q') {
            key.column = column_by_letter(squeue_job_columns, '#');
            *vec_insert(order, i++) = key;
        }
    }
}

static int choose_order(struct plan *plan, const struct squeue_request *request, struct error *err)
{
    const char *usual = request->steps ? "P" : request->start ? "S" : "P,t,-p";
    AUTO_FREE char *keys = str_format("%s,i", request->sort ?: usual);

    if (order_parse(&plan->order, columns_of(request), keys, err) < 0)
        return -1;
    if (request->each_partition)
        add_tiers(&plan->order);
    return 0;
}

static const char *usual_states(const struct squeue_request *request)
{
    if (request->start)
        return "PD";
    /* Tools read an empty list, unlike an error, as a job that never was. */
    return request->display.json && request->jobs ? "all" : "PD,R,S,CG";
}

static int choose_states(struct selection *selection, const char *list, struct error *err)
{
    if (selection_add_states(selection, list, err) == 0)
        return 0;

    AUTO_FREE char *names = selection_state_names();
    return error_set(err, ERANGE, "Invalid job state specified: %s\nValid job states include: %s",
                     err->text, names);
}

static int choose_jobs(struct selection *selection, const struct squeue_request *request,
                       struct error *err)
{
    if (selection_add_jobs(selection, request->step_ids ?: "", err) < 0)
        return error_wrap(err, "Invalid job_step id");
    if (selection_add_jobs(selection, request->jobs ?: "", err) < 0)
        return error_wrap(err, "Invalid job id");
    if (selection_add_users(selection, request->users ?: "", err) < 0)
        say_error("Invalid user: %s", err->text);
    selection->filter.any_case = true;
    strv_split(&selection->filter.names, request->names ?: "", ",");
    strv_split(&selection->filter.partitions, request->partitions ?: "", ",");
    strv_split(&selection->accounts, request->accounts ?: "", ",");
    strv_split(&selection->qos, request->qos ?: "", ",");
    strv_split(&selection->reservations, request->reservation ?: "", ",");
    return choose_states(selection, request->states ?: usual_states(request), err);
}

int plan_init(struct plan *plan, const struct squeue_request *request, struct error *err)
{
    if (choose_jobs(&plan->selection, request, err) < 0)
        return -1;
    choose_table(plan, request);
    return table_check(&plan->table, err) ?: choose_order(plan, request, err);
}

/* What is asked for by name is never hidden. */
static bool may_hide_jobs(const struct plan *plan, const struct squeue_request *request)
{
    return geteuid() != 0 && !request->all && !request->partitions && !plan->selection.refs.count;
}

bool plan_needs_outline(const struct plan *plan, const struct squeue_request *request)
{
    return may_hide_jobs(plan, request) || request->each_partition || request->display.clusters ||
           table_has(&plan->table, column_by_name(columns_of(request), "Cluster"));
}

/* A node may be given by its name, by its host's, or as localhost. */
static int choose_nodes(struct strv *nodes, const char *list, const struct view *view,
                        struct error *err)
{
    AUTO_FREE char *this_host = host_short_name();
    AUTO(strv) names = {0};

    if (hostlist_expand(&names, list, err) < 0)
        return -1;
    vec_each (name, &names) {
        const char *wanted = str_equal(*name, "localhost") ? this_host : *name;
        size_t before = nodes->count;

        vec_each (status, &view->cluster.nodes)
            if (str_equal(status->node.name, wanted) || str_equal(status->node.host, wanted))
                strv_add(nodes, status->node.name);
        if (nodes->count == before)
            return error_set(err, ERANGE, "Invalid node name %s", *name);
    }
    return 0;
}

int plan_fit(struct plan *plan, const struct squeue_request *request, const struct view *view,
             struct error *err)
{
    struct selection *selection = &plan->selection;

    strv_done(&selection->hidden);
    strv_done(&selection->nodes);
    if (may_hide_jobs(plan, request))
        selection->hidden = partitions_hidden(&view->cluster);
    return request->nodes ? choose_nodes(&selection->nodes, request->nodes, view, err) : 0;
}

static void add_members(struct strv *members, const struct column *column)
{
    if (column && column->reads)
        strv_split(members, column->reads, " ");
}

struct strv plan_members(const struct plan *plan, const struct squeue_request *request)
{
    struct strv members = {0};

    if (request->steps || request->display.json)
        return members;
    strv_split(&members, LINE_MEMBERS, " ");
    selection_add_members(&plan->selection, &members);
    vec_each (field, &plan->table.fields)
        add_members(&members, field->column);
    vec_each (key, &plan->order)
        add_members(&members, key->column);
    return members;
}

void plan_done(struct plan *plan)
{
    selection_done(&plan->selection);
    table_done(&plan->table);
    order_done(&plan->order);
}
