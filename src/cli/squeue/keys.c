#include "cli/squeue/keys.h"

#include "base/str.h"
#include "cli/output/job_cells.h"
#include "cli/output/node_cells.h"

static json_t *cores_of(const struct grant *grant, const struct row *node, int64_t socket)
{
    int64_t threads = cell_threads_per_core(node), cores = cell_cores_per_socket(node);
    json_t *list = json_array();

    for (int64_t core = 0; core < cores; core++) {
        int64_t first = (socket * cores + core) * threads;
        int next = bitmap_next(&grant->cpus, (int)first);

        json_array_append_new(
            list, json_pack("{sIs[s]}", "index", (json_int_t)core, "status",
                            next >= 0 && next < first + threads ? "ALLOCATED" : "UNALLOCATED"));
    }
    return list;
}

static json_t *sockets_of(const struct grant *grant, struct view *view)
{
    struct row node = {view, .node = view_find_node(view, grant->node)};
    json_t *list = json_array();

    for (int64_t socket = 0; node.node && socket < cell_sockets(&node); socket++)
        json_array_append_new(list, json_pack("{sIso}", "index", (json_int_t)socket, "cores",
                                              cores_of(grant, &node, socket)));
    return list;
}

static json_t *allocation(const struct row *row)
{
    json_t *list = json_array();

    vec_each (grant, &row->job->grants) {
        int index = (int)json_array_size(list), cpus = bitmap_count(&grant->cpus);
        json_int_t mem_mib = grant->mem_mib;

        // clang-format off
        json_array_append_new(list, json_pack("{si so s{sisi} s{sIsI} so}",
            "index", index,
            "name", document_string(str_copy(grant->node)),
            "cpus", "count", cpus, "used", cpus,
            "memory", "used", mem_mib, "allocated", mem_mib,
            "sockets", sockets_of(grant, row->view)));
        // clang-format on
    }
    return list;
}

static json_t *gres_detail(const struct row *row)
{
    json_t *list = json_array();

    vec_each (grant, &row->job->grants) {
        char *gres = row_format_gres(row, grant);

        if (gres)
            json_array_append_new(list, document_string(gres));
    }
    return list;
}

static char *shared(const struct row *row)
{
    const struct demand *demand = &row->job->spec.demand;

    if (demand->exclusive)
        return str_copy(demand->exclusive == EXCLUSIVE_USER ? "user" : "none");
    return demand->oversubscribe ? str_copy("oversubscribe") : NULL;
}

NUMBER_CELL(whole_nodes, row->job->spec.demand.exclusive == EXCLUSIVE_NODE)
NUMBER_CELL(is_held, job_is_held(row->job))
VALUE_CELL(exit_code, document_exit_code(row->job->exit))
VALUE_CELL(derived_exit_code, document_exit_code(row->job->worst_step_exit))
VALUE_CELL(array_task, document_array_task(row->job))

NUMBER_CELL(billing, row->job->start_ms ? row->job->billing : cell_cpus(row))

// clang-format off
static const struct key resource_keys[] = {
    {"select_type",       .form = AS_WORDS},
    {"nodes.count",       .number = cell_nodes},
    {"nodes.select_type", .form = AS_WORDS},
    {"nodes.list",        cell_node_list},
    {"nodes.whole",       .number = whole_nodes, AS_FLAG},
    {"nodes.allocation",  .value = allocation},
    {"cpus",              .number = cell_cpus},
    {"threads_per_core",  .number = cell_asked_threads, AS_OPTIONAL},
    {0},
};

VALUE_CELL(resources, row->job->grants.count ? document_object(resource_keys, row) : json_object())

const struct key squeue_keys[] = {
    {"account",                   cell_account},
    {"accrue_time",               .number = cell_eligible_ms, AS_TIME},
    {"admin_comment"},
    {"allocating_node",           cell_submit_host},
    {"array_job_id",              .number = cell_array_id, AS_SET},
    {"array_task_id",             .value = array_task},
    {"array_max_tasks",           .number = cell_array_limit, AS_SET},
    {"array_task_string",         cell_waiting_tasks},
    {"association_id",            .form = AS_ZERO},
    {"batch_features"},
    {"batch_flag",                .number = cell_batch_flag, AS_FLAG},
    {"batch_host",                cell_batch_host},
    {"flags",                     .form = AS_WORDS},
    {"burst_buffer"},
    {"burst_buffer_state"},
    {"cluster",                   cell_cluster},
    {"cluster_features"},
    {"command",                   cell_command},
    {"comment",                   cell_comment},
    {"container"},
    {"container_id"},
    {"contiguous",                .number = cell_contiguous, AS_FLAG},
    {"core_spec",                 .form = AS_ZERO},
    {"thread_spec",               .form = AS_ZERO},
    {"cores_per_socket",          .number = cell_asked_cores, AS_OPTIONAL},
    {"billable_tres",             .number = billing, AS_SET},
    {"cpus_per_task",             .number = cell_cpus_per_task, AS_SET},
    {"cpu_frequency_minimum",     .form = AS_OPTIONAL},
    {"cpu_frequency_maximum",     .form = AS_OPTIONAL},
    {"cpu_frequency_governor",    .form = AS_OPTIONAL},
    {"cpus_per_tres",             cell_cpus_per_tres},
    {"cron"},
    {"deadline",                  .number = cell_deadline_ms, AS_TIME},
    {"delay_boot",                .form = AS_SET},
    {"dependency",                cell_dependency},
    {"derived_exit_code",         .value = derived_exit_code},
    {"eligible_time",             .number = cell_eligible_ms, AS_TIME},
    {"end_time",                  .number = cell_expected_end_ms, AS_TIME},
    {"excluded_nodes",            cell_excluded_nodes},
    {"exit_code",                 .value = exit_code},
    {"extra"},
    {"failed_node"},
    {"features",                  cell_features},
    {"federation_origin"},
    {"federation_siblings_active"},
    {"federation_siblings_viable"},
    {"gres_detail",               .value = gres_detail},
    {"group_id",                  .number = cell_gid},
    {"group_name",                cell_group},
    {"het_job_id",                .form = AS_SET},
    {"het_job_id_set"},
    {"het_job_offset",            .form = AS_SET},
    {"job_id",                    .number = cell_job_id},
    {"job_resources",             .value = resources},
    {"job_size_str",              .form = AS_WORDS},
    {"job_state",                 cell_state, .form = AS_WORDS},
    {"last_sched_evaluation",     .number = cell_start_ms, AS_TIME},
    {"licenses"},
    {"mail_type",                 cell_mail_events, .form = AS_WORDS},
    {"mail_user",                 cell_mail_user},
    {"max_cpus",                  .form = AS_SET},
    {"max_nodes",                 .number = cell_max_nodes, AS_SET},
    {"mcs_label"},
    {"memory_per_tres",           cell_mem_per_tres},
    {"name",                      cell_name},
    {"network"},
    {"nodes",                     cell_node_list},
    {"nice",                      .number = cell_nice},
    {"tasks_per_core",            .number = cell_tasks_per_core, AS_LIMIT},
    {"tasks_per_tres",            .number = cell_tasks_per_gpu, AS_SET},
    {"tasks_per_node",            .number = cell_tasks_per_node, AS_SET},
    {"tasks_per_socket",          .number = cell_tasks_per_socket, AS_LIMIT},
    {"tasks_per_board",           .form = AS_SET},
    {"cpus",                      .number = cell_cpus, AS_SET},
    {"node_count",                .number = cell_nodes, AS_SET},
    {"tasks",                     .number = cell_tasks, AS_SET},
    {"partition",                 cell_partition},
    {"prefer",                    cell_prefer},
    {"memory_per_cpu",            .number = cell_mem_per_cpu_mib, AS_OPTIONAL},
    {"memory_per_node",           .number = cell_mem_per_node_mib, AS_OPTIONAL},
    {"minimum_cpus_per_node",     .number = cell_min_cpus, AS_SET},
    {"minimum_tmp_disk_per_node", .number = cell_min_tmp_mib, AS_SET},
    {"power.flags",               .form = AS_WORDS},
    {"preempt_time",              .number = cell_preempt_ms, AS_TIME},
    {"preemptable_time",          .form = AS_TIME},
    {"pre_sus_time",              .number = cell_s_before_suspend, AS_SET},
    {"hold",                      .number = is_held, AS_FLAG},
    {"priority",                  .number = cell_priority, AS_SET},
    {"priority_by_partition",     .form = AS_WORDS},
    {"profile",                   .form = AS_WORDS},
    {"qos",                       cell_qos},
    {"reboot",                    .form = AS_FLAG},
    {"required_nodes",            cell_required_nodes},
    {"required_switches",         .form = AS_ZERO},
    {"requeue",                   .number = cell_requeue, AS_FLAG},
    {"resize_time",               .form = AS_TIME},
    {"restart_cnt",               .number = cell_restarts},
    {"resv_name",                 cell_reservation},
    {"scheduled_nodes",           cell_planned_nodes},
    {"selinux_context"},
    {"shared",                    shared, .form = AS_WORDS},
    {"sockets_per_board",         .form = AS_ZERO},
    {"sockets_per_node",          .number = cell_asked_sockets, AS_OPTIONAL},
    {"start_time",                .number = cell_expected_start_ms, AS_TIME},
    {"state_description",         cell_failure},
    {"state_reason",              cell_reason},
    {"standard_error",            cell_stderr},
    {"standard_input",            cell_stdin},
    {"standard_output",           cell_stdout},
    {"submit_time",               .number = cell_submit_ms, AS_TIME},
    {"suspend_time",              .number = cell_suspend_ms, AS_TIME},
    {"system_comment"},
    {"time_limit",                .number = cell_time_limit_min, AS_LIMIT},
    {"time_minimum",              .number = cell_time_min, AS_SET},
    {"threads_per_core",          .number = cell_asked_threads, AS_OPTIONAL},
    {"tres_bind"},
    {"tres_freq"},
    {"tres_per_job",              cell_tres_per_job},
    {"tres_per_node",             cell_tres_per_node},
    {"tres_per_socket",           cell_tres_per_socket},
    {"tres_per_task",             cell_tres_per_task},
    {"tres_req_str",              cell_requested_tres},
    {"tres_alloc_str",            cell_alloc_tres},
    {"user_id",                   .number = cell_uid},
    {"user_name",                 cell_user},
    {"maximum_switch_wait_time",  .form = AS_ZERO},
    {"wckey",                     cell_wckey},
    {"current_working_directory", cell_work_dir},
    {0},
};
// clang-format on
