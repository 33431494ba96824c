/* sinfo: partitions and nodes. */
#include <stdio.h>
#include <string.h>

#include "base/str.h"
#include "cli/client.h"
#include "cli/commands.h"
#include "cli/options.h"
#include "cli/output/order.h"
#include "cli/say.h"
#include "cli/sinfo/columns.h"
#include "cli/sinfo/request.h"

#define ALL_FORMAT                                                                                 \
    "%a|%b|%c|%d|%e|%f|%g|%h|%l|%m|%n|%o|%p|%r|%s|%t|%u|%v|%w|%z|%A |%B |%C |%D |%E |%F |%G |%H |" \
    "%I |%L |%M |%N |%O |%P |%R |%S |%T |%U |%V |%X |%Y |%Z "

enum {
    NAME_WIDTH_MIN = 9
};

/* The columns of partitions' and nodes' names are as wide as the longest. */
static char *usual_format(const struct sinfo_request *request, const struct cluster_status *cluster)
{
    size_t partition_width = NAME_WIDTH_MIN, node_width = NAME_WIDTH_MIN;

    vec_each (partition, &cluster->partitions)
        partition_width = MAX(partition_width, strlen(partition->name) + partition->is_default);
    vec_each (status, &cluster->nodes)
        node_width = MAX(node_width, strlen(status->node.name));

    if (request->summarize)
        return str_format("%%%zuP %s", partition_width, "%.5a %.10l %.16F %N");
    if (request->by_node)
        return str_format("%%%zuN %%.6D %%.%zuP %s", node_width, partition_width,
                          request->long_form ? "%.11T %4c %.8z %.6m %.8d %.6w %.8f %20E" : "%6t");
    if (request->reasons)
        return str_copy(request->long_form ? "%20E %12U %19H %6t %N" : "%20E %9u %19H %N");
    return str_format("%%%zuP %%.5a %%.10l %s", partition_width,
                      request->long_form ? "%.10s %.4r %.8h %.10g %.6D %.11T %N" : "%.6D %.6t %N");
}

static struct table choose_table(const struct sinfo_request *request,
                                 const struct cluster_status *cluster)
{
    AUTO_FREE char *format = str_copy(request->format) ?: usual_format(request, cluster);

    if (strcasecmp(format, request->format_has_names ? "all" : "%all") == 0)
        return table_from_letters(sinfo_columns, ALL_FORMAT);
    if (request->format_has_names)
        return table_from_names(sinfo_columns, format);
    return table_from_letters(sinfo_columns, format);
}

/* Other tables stay in the order of partitions and states. */
static void sort(const struct sinfo_request *request, struct rows *rows)
{
    AUTO(order) order = {0};

    if (request->by_node || request->reasons) {
        vec_push(&order)->column =
            column_by_name(sinfo_columns, request->by_node ? "NodeList" : "Reason");
        order_sort(&order, rows);
    }
}

static void print(const struct sinfo_request *request, struct view *view)
{
    AUTO(table) table = choose_table(request, &view->cluster);
    AUTO(groups)
    groups = request->by_node ? groups_by_node(view, &request->filter)
                              : groups_by_partition(view, &request->filter, &table);
    AUTO(rows) rows = groups_rows(&groups, view);

    sort(request, &rows);
    vec_each (field, &table.unknown)
        say_error("Invalid node format specification: %s", *field);
    if (request->long_form && !request->no_header)
        table_print_date(view);
    table_print(&table, &rows, !request->no_header);
}

int sinfo_main(int argc, char **argv)
{
    AUTO(sinfo_request) request = {0};
    AUTO(client) client = client_open(NULL);
    AUTO(view) view = view_open();
    AUTO(error) err = {0};

    if (sinfo_request_parse(&request, argc, argv, &err) < 0) {
        options_complain(&err);
        return 1;
    }
    if (client_call(&client, MSG_LIST_NODES, NULL, MSG_CLUSTER, &view.cluster, &err) < 0) {
        fprintf(stderr, "slurm_load_partitions: %s\n", err.text);
        return 1;
    }
    print(&request, &view);
    return 0;
}
