/* sprio: what each waiting job's priority is made of. */
#include <errno.h>
#include <stdio.h>

#include "cli/clusters.h"
#include "cli/commands.h"
#include "cli/options.h"
#include "cli/output/listing.h"
#include "cli/say.h"
#include "cli/setters.h"
#include "cli/sprio/columns.h"

struct sprio {
    struct ints ids;
    struct ints uids;
    struct strv partitions;
    char *format;
    char *sort;
    char *clusters;
    bool no_header;
    bool long_form;
    bool normalized;
    bool weights;
    struct view view;
    struct standings standings;
};

static void sprio_done(struct sprio *sprio)
{
    ints_done(&sprio->ids);
    ints_done(&sprio->uids);
    strv_done(&sprio->partitions);
    free(sprio->format);
    free(sprio->sort);
    free(sprio->clusters);
    view_done(&sprio->view);
    standings_done(&sprio->standings);
}

static int add_ids(struct ints *ids, const char *list, struct error *err)
{
    AUTO(strv) items = {0};

    strv_split(&items, list, ",");
    vec_each (item, &items)
        if (!str_to_int(*item, 1, INT64_MAX, vec_push(ids)))
            return error_set(err, ERANGE, "Invalid job id: %s\nAn array goes by its plain number.",
                             *item);
    return 0;
}

TEXT_SETTER(sprio, format)
TEXT_SETTER(sprio, sort)
TEXT_SETTER(sprio, clusters)
FLAG_SETTER(sprio, no_header)
FLAG_SETTER(sprio, long_form)
FLAG_SETTER(sprio, normalized)
FLAG_SETTER(sprio, weights)
SETTER(sprio, partitions, strv_split(&request->partitions, value, ","))
CHECKED_SETTER(sprio, jobs, add_ids(&request->ids, value ?: "", err))
CHECKED_SETTER(sprio, users, names_add_uids(&request->uids, value, err))

// clang-format off
static const struct option_row rows[] = {
    {"clusters",  'M', "NAME",   set_clusters,   "this cluster's name", "SLURM_CLUSTERS"},
    {"format",    'o', "FORMAT", set_format,     "choose the columns: %[.][WIDTH]LETTER...", "SPRIO_FORMAT"},
    {"jobs",      'j', "[IDS]",  set_jobs,       "only these jobs"},
    {"long",      'l', NULL,     set_long_form,  "show every factor"},
    {"noheader",  'h', NULL,     set_no_header,  "print no header"},
    {"norm",      'n', NULL,     set_normalized, "show the factors from 0 to 1, without their weights"},
    {"partition", 'p', "NAMES",  set_partitions, "only jobs in these partitions"},
    {"sort",      'S', "KEYS",   set_sort,       "sort by these letters; -Y is the highest priority first"},
    {"user",      'u', "NAMES",  set_users,      "only these users' jobs"},
    {"users",     0,   "NAMES",  set_users},
    {"weights",   'w', NULL,     set_weights,    "show the weights"},
    {"federation", 0,  NULL,     options_no_effect},
    {"local",     0,   NULL,     options_no_effect},
    {"sibling",   0,   NULL,     options_no_effect},
    {"verbose",   'v', NULL,     options_no_effect},
    {0},
};
// clang-format on

static const struct command_line command_line = {
    .usage = "sprio [OPTION]...",
    .summary = "Show the factors that make up the priority of each job that waits its turn.",
    .examples = "  sprio -S -Y\n"
                "  sprio -l -j 12\n",
    .rows = rows,
};

/* Unless it is the long one, only the factors that have a weight. */
static char *usual_format(const struct sprio *sprio)
{
    const struct factors *weights = &sprio->standings.weights;
    const struct {
        bool is_shown;
        const char *points;
        const char *fraction;
    } parts[] = {
        {sprio->uids.count, " %.8u", " %.8u"},
        {false, " %.10o", " %.10o"},
        {true, " %.10Y %.10S", " %10y"},
        {weights->age, " %.10A", " %10a"},
        {weights->association, " %.10B", " %10b"},
        {weights->fair_share, " %.10F", " %10f"},
        {weights->job_size, " %.10J", " %10j"},
        {weights->partition, " %.10P", " %10p"},
        {false, " %.10n", " %.10n"},
        {weights->qos, " %.10Q", " %10q"},
        {false, " %.11N", ""},
        {weights->tres.count, " %.20T", " %20t"},
    };
    struct buf format = {0};

    buf_add_str(&format, "%.15i %9r");
    for (size_t i = 0; i < COUNT_OF(parts); i++)
        if (parts[i].is_shown || sprio->long_form)
            buf_add_str(&format, sprio->normalized ? parts[i].fraction : parts[i].points);
    return buf_take(&format);
}

static bool is_wanted(const struct sprio *sprio, const struct job_standing *job)
{
    AUTO(strv) partitions = {0};
    bool in_partition = !sprio->partitions.count;

    strv_split(&partitions, job->partition ?: "", ",");
    vec_each (name, &partitions)
        in_partition |= strv_contains(&sprio->partitions, *name);
    return in_partition;
}

static int print(struct sprio *sprio, struct error *err)
{
    AUTO_FREE char *usual = usual_format(sprio);
    AUTO(table) table = table_from_letters(sprio_columns, sprio->format ?: usual);
    AUTO(order) order = {0};
    AUTO(listing) listing = {&table, &order};
    struct priority_line line = {NULL, &sprio->standings.weights};
    struct row row = {&sprio->view, .item = &line};

    if (table.unknown.count)
        return error_set(err, EINVAL, "Invalid job format specification: %s",
                         table.unknown.items[0]);
    if (table_check(&table, err) < 0)
        return -1;
    if (sprio->weights)
        listing_add(&listing, &row);
    else if (order_parse(&order, sprio_columns, sprio->sort ?: "i", err) < 0)
        return -1;
    vec_each (job, &sprio->standings.jobs) {
        line.job = job;
        if (is_wanted(sprio, job))
            listing_add(&listing, &row);
    }
    if (!listing.ends.count && (sprio->ids.count || sprio->uids.count))
        puts("Unable to find jobs matching user/id(s) specified");
    else
        listing_print(&listing, !sprio->no_header, stdout);
    return 0;
}

static int load_standings(struct sprio *sprio, struct client *client, struct error *err)
{
    struct standings_query query = {!sprio->weights, sprio->ids, sprio->uids};
    struct standings *all = &sprio->standings;

    if (client_call(client, MSG_GET_STANDINGS, &query, MSG_STANDINGS, all, err) < 0)
        return -1;
    for (query.after_id = all->last_id; query.after_id;) {
        AUTO(standings) page = {0};

        if (client_call(client, MSG_GET_STANDINGS, &query, MSG_STANDINGS, &page, err) < 0)
            return -1;
        vec_each (job, &page.jobs)
            *vec_push(&all->jobs) = TAKE(*job);
        query.after_id = page.last_id;
    }
    return 0;
}

static int load(struct sprio *sprio, struct error *err)
{
    AUTO(client) client = client_open(NULL);
    struct cluster_status *cluster = &sprio->view.cluster;

    if (clusters_load_outline(&client, cluster, err) < 0 ||
        (sprio->clusters && clusters_check(sprio->clusters, cluster->name, err) < 0) ||
        load_standings(sprio, &client, err) < 0)
        return -1;
    if (!sprio->standings.multifactor)
        return error_set(
            err, ENOTSUP,
            "You are not running a supported priority plugin (priority/basic).\n"
            "Jobs are served as they came; the PriorityWeight keys of slurm.conf change that.");
    return 0;
}

int sprio_main(int argc, char **argv)
{
    AUTO(sprio) sprio = {.view = view_open()};
    AUTO(strv) operands = {0};
    AUTO(error) err = {0};

    if (options_from_environment(&command_line, &sprio, &err) < 0 ||
        options_parse(&command_line, argc, argv, &sprio, &operands, &err) < 0) {
        options_complain(&err);
        return 1;
    }
    vec_each (operand, &operands) /* the value of -j is optional, and may be a word of its own */
        if (add_ids(&sprio.ids, *operand, &err) < 0)
            return say_error("%s", err.text);
    return load(&sprio, &err) < 0 || print(&sprio, &err) < 0 ? say_error("%s", err.text) : 0;
}
