#include "model/settings.h"

#include "base/str.h"

static const char *const select_units[] = {"cpu", "core", "socket", "node", NULL};
static const char *const memory_policies[] = {"as_asked", "scheduled", "uncounted", NULL};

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
    FIELD(cgroup_settings, swap_percent));

SCHEMA(settings,
    FIELD(settings, cluster),
    FIELD(settings, admin_user),
    FIELD(settings, gres_types),
    FIELD(settings, kill_wait_ms),
    FIELD(settings, min_job_age_ms),
    FIELD(settings, max_jobs),
    FIELD(settings, first_job_id),
    FIELD(settings, no_requeue),
    FIELD(settings, max_requeues),
    FIELD(settings, no_root_jobs),
    ENUM_FIELD(settings, select_unit, select_units),
    ENUM_FIELD(settings, memory_policy, memory_policies),
    FIELD(settings, one_task_per_core),
    FIELD(settings, enforce_partition_limits),
    RECORD_FIELD(settings, defaults, job_defaults),
    RECORD_FIELD(settings, hooks, hooks),
    RECORD_FIELD(settings, cgroup, cgroup_settings),
    FIELD(settings, unpropagated_limits),
    FIELD(settings, return_to_service),
    FIELD(settings, node_timeout_ms),
    FIELD(settings, config_overrides),
    FIELD(settings, tmp_fs),
    FIELD(settings, debug_gres));
// clang-format on

struct settings settings_default(void)
{
    struct settings settings = {
        .cluster = str_copy("berth"),
        .kill_wait_ms = 30 * INT64_C(1000),
        .min_job_age_ms = 300 * INT64_C(1000),
        .first_job_id = 1,
        .max_requeues = 5,
        .return_to_service = RETURN_UNSAID,
        .cgroup.ram_percent = 100,
        .tmp_fs = str_copy("/tmp"),
    };

    strv_add(&settings.gres_types, "gpu");
    return settings;
}
