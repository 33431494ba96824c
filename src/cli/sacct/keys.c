#include "cli/sacct/keys.h"

#include "base/str.h"
#include "cli/output/job_cells.h"
#include "cli/output/tres.h"
#include "cli/sacct/cells.h"

/* Slurm's numbers for the resources that every cluster has. Those of others differ by site. */
enum tres_id {
    TRES_CPU = 1,
    TRES_MEM = 2,
    TRES_ENERGY = 3,
    TRES_NODE = 4,
    TRES_BILLING = 5,
    TRES_DISK = 6,
    TRES_VMEM = 7,
    TRES_PAGES = 8,
    TRES_GRES = 1001,
};

static void add_item(json_t *list, const char *type, const char *name, int id, int64_t count)
{
    if (count)
        json_array_append_new(list, json_pack("{sssosisI}", "type", type, "name",
                                              document_string(str_copy(name)), "id", id, "count",
                                              (json_int_t)count));
}

static void add_gres(json_t *list, const struct amounts *gres)
{
    AUTO(strv) names = {0};

    vec_each (amount, gres) {
        AUTO_FREE char *typed = str_format("%s:%s", amount->name, amount->type ?: "");

        if (!strv_contains(&names, amount->name))
            add_item(list, "gres", amount->name, TRES_GRES, amounts_total(gres, amount->name));
        strv_add(&names, amount->name);
        if (amount->type)
            add_item(list, "gres", typed, TRES_GRES, amount->count);
    }
}

/* Takes ownership of `tres`. */
static json_t *tres_list(struct tres tres)
{
    json_t *list = json_array();

    add_item(list, "cpu", "", TRES_CPU, tres.cpus);
    add_item(list, "mem", "", TRES_MEM, tres.mem_mib);
    add_item(list, "node", "", TRES_NODE, tres.nodes);
    add_item(list, "billing", "", TRES_BILLING, tres.billing);
    add_gres(list, &tres.gres);
    tres_done(&tres);
    return list;
}

typedef int64_t summary_fn(const struct usage *usage, enum gauge gauge);

static int64_t most(const struct usage *usage, enum gauge gauge)
{
    return usage_measure(usage, gauge)->most.value;
}

static int64_t least(const struct usage *usage, enum gauge gauge)
{
    return usage_measure(usage, gauge)->least.value;
}

static int64_t total(const struct usage *usage, enum gauge gauge)
{
    return usage_measure(usage, gauge)->total;
}

static int64_t average(const struct usage *usage, enum gauge gauge)
{
    return total(usage, gauge) / MAX(usage->tasks, 1);
}

static json_t *taken_in(const struct usage *usage, summary_fn *summary)
{
    json_t *list = json_array();

    add_item(list, "cpu", "", TRES_CPU, summary(usage, GAUGE_CPU_MS));
    add_item(list, "mem", "", TRES_MEM, summary(usage, GAUGE_RSS_KIB) * 1024);
    add_item(list, "fs", "disk", TRES_DISK, summary(usage, GAUGE_READ_BYTES));
    add_item(list, "vmem", "", TRES_VMEM, summary(usage, GAUGE_VM_KIB) * 1024);
    add_item(list, "pages", "", TRES_PAGES, summary(usage, GAUGE_PAGES));
    add_item(list, "energy", "", TRES_ENERGY, summary(usage, GAUGE_GPU_MILLIJOULES) / 1000);
    add_item(list, "gres", "gpumem", TRES_GRES, summary(usage, GAUGE_GPU_MEM_KIB) * 1024);
    add_item(list, "gres", "gpuutil", TRES_GRES, (summary(usage, GAUGE_GPU_UTIL) + 50) / 100);
    return list;
}

static json_t *given_out(const struct usage *usage, summary_fn *summary)
{
    json_t *list = json_array();

    add_item(list, "fs", "disk", TRES_DISK, summary(usage, GAUGE_WRITTEN_BYTES));
    return list;
}

static json_t *summaries(const struct row *row, json_t *(*list)(const struct usage *, summary_fn *))
{
    const struct usage *usage = &row->step->end.usage;

    return json_pack("{sosososo}", "max", list(usage, most), "min", list(usage, least), "average",
                     list(usage, average), "total", list(usage, total));
}

static json_t *cpu_time(int64_t ms)
{
    return json_pack("{sIsI}", "seconds", (json_int_t)(ms / 1000), "microseconds",
                     (json_int_t)(ms % 1000 * 1000));
}

static json_t *total_time(const struct row *row)
{
    struct usage usage = sacct_row_usage(row);

    return cpu_time(usage.user_cpu_ms + usage.system_cpu_ms);
}

static json_t *node_names(const struct row *row)
{
    json_t *list = json_array();

    vec_each (grant, row_grants(row))
        json_array_append_new(list, document_string(str_copy(grant->node)));
    return list;
}

static char *canceller(const struct row *row)
{
    if (sacct_state_of(row->job) != STATE_CANCELLED)
        return NULL;
    return str_copy(names_user(&row->view->names, row->job->cancelled_by));
}

TEXT_CELL(state, str_copy(state_names[sacct_row_state(row)]))
TEXT_CELL(nodes, cell_node_list(row) ?: str_copy("None assigned"))
TEXT_CELL(stdin_pattern, str_copy(row->job->spec.stdin_pattern))
TEXT_CELL(stdout_pattern, str_copy(row->job->spec.stdout_pattern))
TEXT_CELL(stderr_pattern, str_copy(row->job->spec.stderr_pattern))
NUMBER_CELL(alloc_nodes, (int64_t)row->job->grants.count)
NUMBER_CELL(start_ms, row->job->start_ms)
NUMBER_CELL(is_held, job_is_held(row->job))
VALUE_CELL(exit_code, document_exit_code(sacct_row_exit(row)))
VALUE_CELL(derived_exit_code, document_exit_code(row->job->worst_step_exit))
VALUE_CELL(array_task, document_array_task(row->job))
VALUE_CELL(user_time, cpu_time(sacct_row_usage(row).user_cpu_ms))
VALUE_CELL(system_time, cpu_time(sacct_row_usage(row).system_cpu_ms))
VALUE_CELL(usage_in, summaries(row, taken_in))
VALUE_CELL(usage_out, summaries(row, given_out))
VALUE_CELL(alloc_tres, tres_list(row_granted_tres(row)))
VALUE_CELL(requested_tres, tres_list(tres_of_demand(&row->job->spec.demand)))

// clang-format off
static const struct key step_keys[] = {
    {"time.elapsed",           .number = cell_elapsed_s},
    {"time.end",               .number = cell_end_ms, AS_TIME},
    {"time.start",             .number = cell_start_ms, AS_TIME},
    {"time.suspended",         .number = cell_suspended_s},
    {"time.system",            .value = system_time},
    {"time.total",             .value = total_time},
    {"time.user",              .value = user_time},
    {"exit_code",              .value = exit_code},
    {"nodes.count",            .number = cell_nodes},
    {"nodes.range",            cell_node_list},
    {"nodes.list",             .value = node_names},
    {"tasks.count",            .number = cell_tasks},
    {"pid"},
    {"kill_request_user"},
    {"state",                  state, .form = AS_WORDS},
    {"step.id",                cell_raw_id},
    {"step.name",              cell_name},
    {"task.distribution",      cell_distribution},
    {"tres.requested",         .value = usage_in},
    {"tres.consumed",          .value = usage_out},
    {"tres.allocated",         .value = alloc_tres},
    {0},
};

static const struct key job_keys[] = {
    {"account",                        cell_account},
    {"comment.administrator"},
    {"comment.job",                    cell_comment},
    {"comment.system",                 cell_failure},
    {"allocation_nodes",               .number = alloc_nodes},
    {"array.job_id",                   .number = cell_array_id},
    {"array.limits.max.running.tasks", .number = cell_array_limit},
    {"array.task_id",                  .value = array_task},
    {"array.task",                     cell_waiting_tasks},
    {"association.account",            cell_account},
    {"association.cluster",            cell_cluster},
    {"association.partition"},
    {"association.user",               cell_user},
    {"association.id",                 .form = AS_ZERO},
    {"block"},
    {"cluster",                        cell_cluster},
    {"constraints",                    cell_features},
    {"container"},
    {"derived_exit_code",              .value = derived_exit_code},
    {"time.elapsed",                   .number = cell_elapsed_s},
    {"time.eligible",                  .number = cell_eligible_ms, AS_SECONDS},
    {"time.end",                       .number = cell_end_ms, AS_SECONDS},
    {"time.planned",                   .number = cell_planned_s, AS_SET},
    {"time.start",                     .number = start_ms, AS_SECONDS},
    {"time.submission",                .number = cell_submit_ms, AS_SECONDS},
    {"time.suspended",                 .number = cell_suspended_s},
    {"time.system",                    .value = system_time},
    {"time.limit",                     .number = cell_time_limit_min, AS_LIMIT},
    {"time.total",                     .value = total_time},
    {"time.user",                      .value = user_time},
    {"exit_code",                      .value = exit_code},
    {"extra"},
    {"failed_node"},
    {"flags",                          .form = AS_WORDS},
    {"group",                          cell_group},
    {"het.job_id",                     .form = AS_ZERO},
    {"het.job_offset",                 .form = AS_OPTIONAL},
    {"job_id",                         .number = cell_job_id},
    {"name",                           cell_name},
    {"licenses"},
    {"mcs.label"},
    {"nodes",                          nodes},
    {"partition",                      cell_partition},
    {"hold",                           .number = is_held, AS_FLAG},
    {"priority",                       .number = cell_priority, AS_SET},
    {"qos",                            cell_qos},
    {"qosreq",                         cell_qos},
    {"required.CPUs",                  .number = cell_requested_cpus},
    {"required.memory_per_cpu",        .number = cell_mem_per_cpu_mib, AS_OPTIONAL},
    {"required.memory_per_node",       .number = cell_mem_per_node_mib, AS_OPTIONAL},
    {"kill_request_user",              canceller},
    {"restart_cnt",                    .number = cell_restarts},
    {"reservation.id",                 .form = AS_ZERO},
    {"reservation.name",               cell_reservation},
    {"script"},
    {"stdin_expanded",                 cell_stdin},
    {"stdout_expanded",                cell_stdout},
    {"stderr_expanded",                cell_stderr},
    {"stdout",                         stdout_pattern},
    {"stderr",                         stderr_pattern},
    {"stdin",                          stdin_pattern},
    {"state.current",                  state, .form = AS_WORDS},
    {"state.reason",                   cell_obstacle},
    {"submit_line",                    cell_submit_line},
    {"tres.allocated",                 .value = alloc_tres},
    {"tres.requested",                 .value = requested_tres},
    {"used_gres"},
    {"user",                           cell_user},
    {"wckey.wckey",                    cell_wckey},
    {"wckey.flags",                    .form = AS_WORDS},
    {"working_directory",              cell_work_dir},
    {0},
};
// clang-format on

json_t *sacct_job_object(const struct row *job_row, const struct rows *steps)
{
    json_t *job = document_object(job_keys, job_row), *list = json_array();

    vec_each (row, steps)
        json_array_append_new(list, document_object(step_keys, row));
    json_object_set_new(job, "steps", list);
    return job;
}
