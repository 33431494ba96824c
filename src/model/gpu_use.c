#include "model/gpu_use.h"

// clang-format off
SCHEMA(gpu_process,
    FIELD(gpu_process, pid),
    FIELD(gpu_process, mem_mib),
    FIELD(gpu_process, util),
    FIELD(gpu_process, milliwatts),
    FIELD(gpu_process, only_draws));

SCHEMA(gpu_meters,
    FIELD(gpu_meters, util),
    FIELD(gpu_meters, used_mib),
    FIELD(gpu_meters, celsius),
    FIELD(gpu_meters, milliwatts));

SCHEMA(gpu_sample,
    FIELD(gpu_sample, uuid),
    FIELD(gpu_sample, busy),
    FIELD(gpu_sample, tells_memory),
    FIELD(gpu_sample, spare_milliwatts),
    LIST_FIELD(gpu_sample, processes, gpu_process),
    RECORD_FIELD(gpu_sample, meters, gpu_meters));

SCHEMA(gpu_samples,
    RECORD_FIELD(gpu_samples, key, step_key),
    LIST_FIELD(gpu_samples, gpus, gpu_sample));

SCHEMA(gpu_tenant,
    RECORD_FIELD(gpu_tenant, key, step_key),
    FIELD(gpu_tenant, uuids),
    FIELD(gpu_tenant, job_limit_mib),
    FIELD(gpu_tenant, is_shared),
    FIELD(gpu_tenant, means),
    FIELD(gpu_tenant, mem_mib),
    FIELD(gpu_tenant, util),
    FIELD(gpu_tenant, busy));

SCHEMA(gpu_excess,
    RECORD_FIELD(gpu_excess, key, step_key),
    FIELD(gpu_excess, used_mib));

SCHEMA(gpu_idleness,
    FIELD(gpu_idleness, uuid),
    FIELD(gpu_idleness, idle_ms));

SCHEMA(share_news,
    FIELD(share_news, job_id),
    FIELD(share_news, attempt),
    FIELD(share_news, means),
    FIELD(share_news, idle_ms),
    FIELD(share_news, excess_mib));

SCHEMA(gpu_news,
    LIST_FIELD(gpu_news, gpus, gpu_idleness),
    LIST_FIELD(gpu_news, shares, share_news));

SCHEMA(gpu_reading,
    FIELD(gpu_reading, uuid),
    RECORD_FIELD(gpu_reading, meters, gpu_meters),
    FIELD(gpu_reading, idle_ms));

SCHEMA(share_reading,
    FIELD(share_reading, job_id),
    FIELD(share_reading, util),
    FIELD(share_reading, used_mib),
    FIELD(share_reading, idle_ms));

SCHEMA(gpu_readings,
    LIST_FIELD(gpu_readings, gpus, gpu_reading),
    LIST_FIELD(gpu_readings, shares, share_reading));

SCHEMA(gpu_adjustment,
    FIELD(gpu_adjustment, uuid),
    FIELD(gpu_adjustment, cgroup),
    FIELD(gpu_adjustment, limit_mib),
    FIELD(gpu_adjustment, clocks),
    FIELD(gpu_adjustment, reset_clocks));
// clang-format on
