/*
 * sdiag: the controller's counts and times. Exporters look for Slurm's labels anywhere in the
 * output, so the sections that Slurm lacks use other words.
 */
#include <inttypes.h>
#include <stdio.h>

#include "cli/clusters.h"
#include "cli/commands.h"
#include "cli/options.h"
#include "cli/output/times.h"
#include "cli/say.h"
#include "cli/setters.h"
#include "client/names.h"

#define RULE "*******************************************************"

struct sdiag {
    char *cluster;
    bool resets;
    vec_compare_fn *order; /* NULL: by name or user id, as they come */
};

#define TIMING_OF(request) (&((const struct request_timing *)(request))->timing)

static int by_count(const void *a, const void *b)
{
    return COMPARE(TIMING_OF(b)->count, TIMING_OF(a)->count);
}

static int by_total(const void *a, const void *b)
{
    return COMPARE(TIMING_OF(b)->total_us, TIMING_OF(a)->total_us);
}

static int by_mean(const void *a, const void *b)
{
    return COMPARE(timing_mean_us(TIMING_OF(b)), timing_mean_us(TIMING_OF(a)));
}

static void sdiag_done(struct sdiag *sdiag)
{
    free(sdiag->cluster);
}

TEXT_SETTER(sdiag, cluster)
FLAG_SETTER(sdiag, resets)
SETTER(sdiag, all, request->resets = false)
SETTER(sdiag, by_id, request->order = NULL)
SETTER(sdiag, by_total, request->order = by_total)
SETTER(sdiag, by_mean, request->order = by_mean)

// clang-format off
static const struct option_row rows[] = {
    {"all",           'a', NULL,   set_all,      "show the figures, which is the default"},
    {"cluster",       'M', "NAME", set_cluster,  "this cluster's name"},
    {"reset",         'r', NULL,   set_resets,   "start counting afresh; for operators and admins"},
    {"sort-by-id",    'i', NULL,   set_by_id,    "order requests by type and user id, and not by count"},
    {"sort-by-time",  't', NULL,   set_by_total, "order them by their total time"},
    {"sort-by-time2", 'T', NULL,   set_by_mean,  "order them by their mean time"},
    {"json", 0, "[PARSER]"},
    {"yaml", 0, "[PARSER]"},
    {0},
};
// clang-format on

static const struct command_line command_line = {
    .usage = "sdiag [OPTION]...",
    .summary = "Show how many jobs the controller has handled, and how long its loop, commits,\n"
               "scheduling and requests take.",
    .examples = "  sdiag\n"
                "  sdiag --sort-by-time\n",
    .rows = rows,
};

static void print_moment(const char *label, int64_t at_ms)
{
    AUTO_FREE char *stamp = times_format_stamp(at_ms, "%a %b %d %T %Y", at_ms);

    printf("%-15s %s (%" PRId64 ")\n", label, stamp, at_ms / 1000);
}

static void print_number(const char *label, int64_t number)
{
    printf("%s %" PRId64 "\n", label, number);
}

static void print_jobs(const struct statistics *statistics)
{
    const struct job_counts *jobs = &statistics->jobs;

    print_number("Jobs submitted:", jobs->submitted);
    print_number("Jobs started:  ", jobs->started);
    print_number("Jobs completed:", jobs->completed);
    print_number("Jobs canceled: ", jobs->cancelled);
    print_number("Jobs failed:   ", jobs->failed);
    putchar('\n');
    print_moment("Job states ts:", statistics->now_ms);
    print_number("Jobs pending:  ", jobs->pending);
    print_number("Jobs running:  ", jobs->running);
}

static void print_scheduling(const struct statistics *statistics)
{
    const struct timing *timing = &statistics->schedule;
    int64_t span_ms = MAX(statistics->now_ms - statistics->since_ms, 60 * 1000);

    puts("\nMain schedule statistics (microseconds):");
    print_number("\tLast cycle:  ", timing->last_us);
    print_number("\tMax cycle:   ", timing->max_us);
    print_number("\tTotal cycles:", timing->count);
    print_number("\tMean cycle:  ", timing_mean_us(timing));
    print_number("\t99% within:  ", timing_percentile_us(timing, 99));
    print_number("\tCycles per minute:", timing->count * 60 * 1000 / span_ms);
    print_number("\tLast queue length:", statistics->jobs.queued);
    puts("\nBackfilling stats");
    print_number("\tTotal backfilled jobs (since last slurm start):",
                 statistics->backfilled_before + statistics->jobs.backfilled);
    print_number("\tTotal backfilled jobs (since last stats cycle start):",
                 statistics->jobs.backfilled);
}

static void print_timing(const char *title, const struct timing *timing)
{
    printf("\n%s statistics (microseconds):\n", title);
    print_number("\tCount:     ", timing->count);
    print_number("\tLast:      ", timing->last_us);
    print_number("\tMean:      ", timing_mean_us(timing));
    print_number("\t99% within:", timing_percentile_us(timing, 99));
    print_number("\tMax:       ", timing->max_us);
}

static void print_requests(const struct sdiag *sdiag, const char *by, struct request_timings *all)
{
    AUTO(names) names = {0};

    if (sdiag->order)
        vec_sort(all, sdiag->order);
    printf("\nRemote Procedure Call statistics by %s\n", by);
    vec_each (request, all) {
        const struct timing *timing = &request->timing;

        if (request->type)
            printf("\t%-26s", request->type);
        else
            printf("\t%-16s(%8" PRId64 ")", names_user(&names, request->uid), request->uid);
        printf(" count:%-6" PRId64 " ave_time:%-6" PRId64 " total_time:%" PRId64 "\n",
               timing->count, timing_mean_us(timing), timing->total_us);
    }
}

static void print(const struct sdiag *sdiag, struct statistics *statistics)
{
    puts(RULE);
    print_moment("sdiag output at", statistics->now_ms);
    print_moment("Data since", statistics->since_ms);
    puts(RULE);
    /* One thread serves every request, and nothing is queued for nodes or for a database daemon. */
    puts("Server thread count:  1\nAgent queue size:     0\nDBD Agent queue size: 0\n");
    print_jobs(statistics);
    print_scheduling(statistics);
    print_timing("Event loop", &statistics->loop);
    print_timing("Commit", &statistics->commit);
    print_requests(sdiag, "message type", &statistics->by_type);
    print_requests(sdiag, "user", &statistics->by_user);
}

static int run(struct sdiag *sdiag, struct error *err)
{
    AUTO(client) client = client_open(NULL);
    AUTO(statistics) statistics = {0};

    if (clusters_confirm(&client, &sdiag->cluster, err) < 0)
        return -1;
    if (sdiag->resets) {
        if (client_call(&client, MSG_RESET_STATISTICS, NULL, MSG_OK, NULL, err) < 0)
            return -1;
        puts("Reset scheduling statistics");
        return 0;
    }
    if (client_call(&client, MSG_GET_STATISTICS, NULL, MSG_STATISTICS, &statistics, err) < 0)
        return -1;
    print(sdiag, &statistics);
    return 0;
}

int sdiag_main(int argc, char **argv)
{
    AUTO(sdiag) sdiag = {.order = by_count};
    AUTO(strv) operands = {0};
    AUTO(error) err = {0};

    if (options_parse(&command_line, argc, argv, &sdiag, &operands, &err) < 0) {
        options_complain(&err);
        return 1;
    }
    if (operands.count)
        return say_error("Unrecognized option: %s", operands.items[0]);
    return run(&sdiag, &err) < 0 ? say_error("%s", err.text) : 0;
}
