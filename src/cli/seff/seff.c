/* `seff`: how much a job has used of what it was given. */
#include <errno.h>
#include <inttypes.h>
#include <stdio.h>

#include "base/str.h"
#include "cli/clusters.h"
#include "cli/commands.h"
#include "cli/options.h"
#include "cli/output/gpu_cells.h"
#include "cli/output/job_cells.h"
#include "cli/output/selection.h"
#include "cli/output/times.h"
#include "cli/say.h"

/* Over the job's steps that have ended. */
struct spent {
    int64_t cpu_ms;
    int64_t mem_kib; /* of the step that had the most, as is the next */
    int64_t gpu_mem_kib;
    double gpu_ms; /* for which one GPU would have been fully busy */
    int64_t millijoules;
    bool has_gpus;
};

static const struct command_line command_line = {
    .usage = "seff JOB...",
    .summary = "Show how much of its CPUs, memory and GPUs a job has used.",
    .examples = "  seff 12\n"
                "  seff 15_3\n",
    .rows = (const struct option_row[]){{0}},
};

static struct spent add_up(const struct row *job_row)
{
    AUTO(rows) steps = rows_of_steps(job_row);
    struct spent spent = {0};

    vec_each (row, &steps) {
        const struct step *step = row->step;
        const struct usage *usage = &step->end.usage;

        spent.cpu_ms += usage->user_cpu_ms + usage->system_cpu_ms;
        spent.mem_kib = MAX(spent.mem_kib, usage_measure(usage, GAUGE_RSS_KIB)->total);
        spent.gpu_mem_kib = MAX(spent.gpu_mem_kib, usage_measure(usage, GAUGE_GPU_MEM_KIB)->total);
        spent.gpu_ms += (double)usage_measure(usage, GAUGE_GPU_UTIL)->total / 10000 *
                        (double)MAX(step->end.at_ms - step->start_ms, 0);
        spent.millijoules += usage_measure(usage, GAUGE_GPU_MILLIJOULES)->total;
        spent.has_gpus |= usage->has_gpus;
    }
    return spent;
}

static double percent(double part, double whole)
{
    return whole > 0 ? 100 * part / whole : 0;
}

static char *format_kib(int64_t kib)
{
    const char *unit = "MGTP";
    double amount = (double)kib / 1024;

    for (; amount >= 1024 && unit[1]; unit++)
        amount /= 1024;
    return str_format("%.2f %cB", amount, *unit);
}

static void print_line(const char *title, char *text)
{
    printf("%s: %s\n", title, text);
    free(text);
}

static void print_memory(const char *kind, int64_t used_kib, int64_t given_mib)
{
    AUTO_FREE char *used = format_kib(used_kib), *given = format_kib(given_mib * 1024);

    printf("%s Utilized: %s\n", kind, used);
    if (given_mib)
        printf("%s Efficiency: %.2f%% of %s\n", kind,
               percent((double)used_kib, (double)given_mib * 1024), given);
}

static int64_t run_ms(const struct row *row)
{
    return (row->job->end_ms ?: row->view->now_ms) - row->job->start_ms;
}

static void print_host(const struct row *row, const struct spent *spent)
{
    int64_t core_s = cell_cpus(row) * cell_elapsed_s(row), mem_mib = 0;
    AUTO_FREE char *core_time = times_format_clock(core_s);

    vec_each (grant, &row->job->grants)
        mem_mib += grant->mem_mib;
    print_line("CPU Utilized", times_format_clock(spent->cpu_ms / 1000));
    printf("CPU Efficiency: %.2f%% of %s core-walltime\n",
           percent((double)spent->cpu_ms, (double)cell_cpus(row) * (double)run_ms(row)), core_time);
    print_line("Job Wall-clock time", times_format_clock(cell_elapsed_s(row)));
    print_memory("Memory", spent->mem_kib, mem_mib);
}

static void print_gpus(const struct row *row, const struct spent *spent)
{
    AUTO_FREE char *share = cell_gpu_share(row);
    int64_t gpus = 0, share_mib = 0;
    bool was_idle = false;

    vec_each (grant, &row->job->grants) {
        gpus += (int64_t)grant->gpus.count;
        share_mib += grant_share(grant) ? grant_share(grant)->mem_mib : 0;
        was_idle |= grant->gpu_state.was_idle;
    }
    if (!gpus)
        return;
    printf("GPUs: %" PRId64 "%s%s\n", gpus, share ? ", shared as " : "", share ?: "");
    if (spent->has_gpus) {
        printf("GPU Utilization: %.2f%%\n",
               percent(spent->gpu_ms, (double)gpus * (double)run_ms(row)));
        print_memory("GPU Memory", spent->gpu_mem_kib, share_mib);
        printf("GPU Energy: %.3f Wh\n", (double)spent->millijoules / 3600000);
    } else {
        puts("GPU Utilization: not measured");
    }
    if (was_idle)
        puts("WARNING: The job held an idle GPU for longer than GpuIdleTimeout.");
}

static void print_job(const struct row *row)
{
    const struct job *job = row->job;
    AUTO_FREE char *user = cell_user(row), *group = cell_group(row), *state = cell_state(row);
    struct spent spent = add_up(row);

    printf("Job ID: %" PRId64 "\n", job->id);
    if (job->array.id)
        print_line("Array Job ID", cell_id(row));
    print_line("Cluster", cell_cluster(row));
    printf("User/Group: %s/%s\n", user, group);
    if (state_is_final(job->state))
        printf("State: %s (exit code %" PRId64 ")\n", state, job->exit.code);
    else
        printf("State: %s\n", state);
    if (cell_nodes(row) > 1)
        printf("Nodes: %" PRId64 "\n", cell_nodes(row));
    printf("Cores: %" PRId64 "\n", cell_cpus(row));
    if (!job->grants.count) {
        puts("Efficiency not available for jobs that have not run.");
        return;
    }
    print_host(row, &spent);
    print_gpus(row, &spent);
    if (!state_is_final(job->state))
        puts("WARNING: Only steps that have ended are counted. For the rest, use sstat.");
}

static int show(struct client *client, const char *id, struct error *err)
{
    AUTO(selection) selection = {0};
    AUTO(view) view = view_open();
    int shown = 0;

    if (strchr(id, '.') || selection_add_jobs(&selection, id, NULL) < 0 || !selection.refs.count)
        return error_set(err, EINVAL, "'%s' is not a job's id, such as 12 or 15_3", id);
    if (clusters_load_outline(client, &view.cluster, err) < 0 ||
        client_list(client, MSG_LIST_HISTORY,
                    &(struct job_query){selection.filter, .with_steps = true}, &view.page, err) < 0)
        return -1;
    vec_each (job, &view.page.jobs) {
        if (!selection_narrow(&selection, job))
            continue;
        if (shown++)
            putchar('\n');
        print_job(&(struct row){&view, job});
    }
    return shown ? 0 : error_set(err, ENOENT, "Job not found: %s", id);
}

int seff_main(int argc, char **argv)
{
    AUTO(client) client = client_open(NULL);
    AUTO(strv) ids = {0};
    AUTO(error) err = {0};

    if (options_parse(&command_line, argc, argv, NULL, &ids, &err) < 0) {
        options_complain(&err);
        return 1;
    }
    if (!ids.count)
        return say_error("name a job, as in `seff 12`");
    vec_each (id, &ids) {
        if (id > ids.items)
            putchar('\n');
        if (show(&client, *id, &err) < 0)
            return say_error("%s", err.text);
    }
    return 0;
}
