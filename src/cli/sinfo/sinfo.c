/* sinfo: partitions and nodes. */
#include <stdio.h>
#include <string.h>

#include "base/str.h"
#include "cli/commands.h"
#include "cli/options.h"
#include "cli/output/listing.h"
#include "cli/say.h"
#include "cli/sinfo/columns.h"
#include "cli/sinfo/keys.h"
#include "cli/sinfo/request.h"
#include "cli/sinfo/reservations.h"
#include "client/client.h"

#define ALL_FORMAT                                                                               \
    "%a|%b|%c|%d|%e|%f|%g|%h|%i|%l|%m|%n|%o|%p|%r|%s|%t|%u|%v|%w|%z|%A |%B |%C |%D |%E |%F |%G " \
    "|%H |"                                                                                      \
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
                          request->display.long_form ? "%.11T %4c %.8z %.6m %.8d %.6w %.8f %20E"
                                                     : "%6t");
    if (request->reasons)
        return str_copy(request->display.long_form ? "%20E %12U %19H %6t %N" : "%20E %9u %19H %N");
    return str_format("%%%zuP %%.5a %%.10l %s", partition_width,
                      request->display.long_form ? "%.10s %.4r %.8h %.10g %.6D %.11T %.11i %N"
                                                 : "%.6D %.6t %N");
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

static const char *sort_keys(const struct sinfo_request *request)
{
    if (request->sort)
        return request->sort;
    return request->by_node ? "N" : request->reasons ? "E" : "#P,-t";
}

static struct groups group(const struct sinfo_request *request, struct view *view,
                           const struct table *table)
{
    return request->by_node ? groups_by_node(view, &request->filter)
                            : groups_by_partition(view, &request->filter, table);
}

static void print_table(const struct sinfo_request *request, const struct order *order,
                        struct view *view)
{
    AUTO(table) table = choose_table(request, &view->cluster);
    AUTO(groups) groups = group(request, view, &table);
    AUTO(listing) listing = {&table, order};

    vec_each (field, &table.unknown)
        say_error("Invalid node format specification: %s", *field);
    vec_each (each, &groups) {
        struct row row = group_row(each, view);

        listing_add(&listing, &row);
    }
    display_print_heading(&request->display, view);
    listing_print(&listing, !request->display.no_header, stdout);
}

static void print_json(const struct sinfo_request *request, struct view *view)
{
    AUTO(table) table = table_from_names(sinfo_columns, SINFO_KEY_COLUMNS);
    AUTO(groups) groups = group(request, view, &table);
    AUTO(document) document = {0};

    vec_each (each, &groups) {
        struct row row = group_row(each, view);

        if (bitmap_count(row.nodes))
            document_add(&document, sinfo_keys, &row);
    }
    document_print(&document, "sinfo", view);
}

static int show(const struct sinfo_request *request, const struct order *order)
{
    AUTO(client) client = client_open(NULL);
    AUTO(view) view = view_open();
    AUTO(error) err = {0};

    if (view_load_nodes(&view, &client, NULL, &err) < 0) {
        fprintf(stderr, "slurm_load_partitions: %s\n", err.text);
        return 1;
    }
    if (display_check_cluster(&request->display, &view, &err) < 0)
        return say_error("%s", err.text);
    view.names_cluster = request->display.clusters;
    if (request->reservations)
        return reservations_print(&client, &view, !request->display.no_header, &err) < 0
                   ? say_error("%s", err.text)
                   : 0;
    if (request->display.json)
        print_json(request, &view);
    else
        print_table(request, order, &view);
    return 0;
}

int sinfo_main(int argc, char **argv)
{
    AUTO(sinfo_request) request = {0};
    AUTO(order) order = {0};
    AUTO(error) err = {0};
    int status;

    if (sinfo_request_parse(&request, argc, argv, &err) < 0 ||
        order_parse(&order, sinfo_columns, sort_keys(&request), &err) < 0) {
        options_complain(&err);
        return 1;
    }
    do
        status = show(&request, &order);
    while (status == 0 && display_again(&request.display));
    return status;
}
