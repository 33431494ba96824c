#include "model/settings.h"

#include "base/str.h"
#include "model/member.h"

static const char *const select_units[] = {"cpu", "core", "socket", "node", NULL};
static const char *const memory_policies[] = {"as_asked", "scheduled", "uncounted", NULL};
const char *const mpi_kind_names[] = {"none", "pmi2", "pmix", NULL};

// clang-format off
SCHEMA(job_defaults,
    FIELD(job_defaults, cpus_per_gpu),
    FIELD(job_defaults, mem_per_cpu_mib),
    FIELD(job_defaults, mem_per_gpu_mib),
    FIELD(job_defaults, mem_per_node_mib),
    FIELD(job_defaults, max_mem_per_cpu_mib),
    FIELD(job_defaults, max_mem_per_node_mib));

SCHEMA(hooks,
    FIELD(hooks, prolog),
    FIELD(hooks, epilog),
    FIELD(hooks, timeout_ms),
    FIELD(hooks, task_prolog),
    FIELD(hooks, task_epilog),
    FIELD(hooks, health_check),
    FIELD(hooks, health_interval_ms),
    FIELD(hooks, health_check_states));

SCHEMA(cgroup_settings,
    FIELD(cgroup_settings, no_fence),
    FIELD(cgroup_settings, no_cpus),
    FIELD(cgroup_settings, no_memory),
    FIELD(cgroup_settings, free_swap),
    FIELD(cgroup_settings, ram_percent),
    FIELD(cgroup_settings, swap_percent),
    FIELD(cgroup_settings, fenced_logins));

SCHEMA(port_range,
    FIELD(port_range, first),
    FIELD(port_range, last));

SCHEMA(srun_settings,
    ENUM_FIELD(srun_settings, mpi, mpi_kind_names),
    FIELD(srun_settings, kill_on_bad_exit),
    FIELD(srun_settings, wait_ms),
    FIELD(srun_settings, prolog),
    FIELD(srun_settings, epilog),
    RECORD_FIELD(srun_settings, ports, port_range));

SCHEMA(settings,
    FIELD(settings, cluster),
    FIELD(settings, admin_user),
    FIELD(settings, gres_types),
    FIELD(settings, kill_wait_ms),
    FIELD(settings, unkillable_ms),
    FIELD(settings, min_job_age_ms),
    FIELD(settings, purge_age_ms),
    FIELD(settings, max_jobs),
    FIELD(settings, first_job_id),
    FIELD(settings, max_array_size),
    FIELD(settings, kill_unmet_jobs),
    FIELD(settings, no_requeue),
    FIELD(settings, max_requeues),
    FIELD(settings, no_root_jobs),
    ENUM_FIELD(settings, select_unit, select_units),
    ENUM_FIELD(settings, memory_policy, memory_policies),
    FIELD(settings, one_task_per_core),
    FIELD(settings, enforce_partition_limits),
    RECORD_FIELD(settings, defaults, job_defaults),
    RECORD_FIELD(settings, policy, policy),
    RECORD_FIELD(settings, hooks, hooks),
    RECORD_FIELD(settings, cgroup, cgroup_settings),
    RECORD_FIELD(settings, srun, srun_settings),
    FIELD(settings, unpropagated_limits),
    FIELD(settings, login_timeout_ms),
    FIELD(settings, binds_tasks),
    FIELD(settings, cpu_bind),
    FIELD(settings, interactive_step),
    FIELD(settings, interactive_options),
    FIELD(settings, return_to_service),
    FIELD(settings, node_timeout_ms),
    FIELD(settings, config_overrides),
    FIELD(settings, mail_program),
    FIELD(settings, mail_domain),
    FIELD(settings, tmp_fs),
    FIELD(settings, controller_host),
    FIELD(settings, controller_address),
    FIELD(settings, controller_port),
    FIELD(settings, controller_pid_file),
    FIELD(settings, agent_pid_file),
    FIELD(settings, debug_gres),
    FIELD(settings, gpu_freq),
    FIELD(settings, gpu_idle_ms));
// clang-format on

bool mpi_kind_parse(const char *name, enum mpi_kind *kind)
{
    const char *bare = str_after(name, "mpi/") ?: name;

    if (str_after(bare, "pmix_v"))
        bare = "pmix";
    if (str_equal(bare, "openmpi")) /* which never did anything */
        bare = "none";
    for (size_t i = 0; mpi_kind_names[i]; i++) {
        if (strcasecmp(bare, mpi_kind_names[i]) == 0) {
            *kind = (enum mpi_kind)i;
            return true;
        }
    }
    return false;
}

struct settings settings_default(void)
{
    struct settings settings = {
        .cluster = str_copy("berth"),
        .gpu_idle_ms = INT64_C(1800) * 1000,
        .kill_wait_ms = 30 * INT64_C(1000),
        .unkillable_ms = 60 * INT64_C(1000),
        .min_job_age_ms = 300 * INT64_C(1000),
        .first_job_id = 1,
        .max_array_size = 1001,
        .controller_port = CONTROLLER_PORT,
        .max_requeues = 5,
        .login_timeout_ms = 120 * INT64_C(1000),
        .interactive_options = str_copy("--interactive --preserve-env --pty $SHELL"),
        .return_to_service = RETURN_UNSAID,
        .node_timeout_ms = 300 * INT64_C(1000),
        .policy = policy_default(),
        .cgroup.ram_percent = 100,
        .tmp_fs = str_copy("/tmp"),
    };

    strv_add(&settings.gres_types, "gpu");
    return settings;
}
