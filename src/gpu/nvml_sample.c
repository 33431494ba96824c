#include "gpu/nvml_sample.h"

#include <inttypes.h>
#include <limits.h>
#include <sys/stat.h>

#include "base/str.h"
#include "os/clock.h"
#include "os/process.h"

enum {
    ROOM_AT_FIRST = 64,
    ROOM_MAX = 1 << 16,
    LOOK_BACK_MS = 1500, /* a little more than the time between two samples */
};

typedef unsigned list_fn(struct nv_device *, unsigned *, struct nv_process_info *);

struct sampling {
    const struct nvml *nvml;
    struct nv_device *handle;
    struct gpu_sample sample;
    struct ints mps_clients;
};

static struct gpu_process *find(const struct gpu_sample *sample, int64_t pid)
{
    vec_each (process, &sample->processes)
        if (process->pid == pid)
            return process;
    return NULL;
}

/* It only acts for its clients. A job's own, or a process of its that takes the name, counts. */
static bool is_mps_server(int64_t pid)
{
    return process_descends_from(pid, "nvidia-cuda-mps-control") &&
           !process_descends_from(pid, "berth-supervisor");
}

/* One that both computes and draws is in two lists, with all of its memory in each. */
static void add(struct sampling *sampling, const struct nv_process_info *info, list_fn *list)
{
    const struct nvml *nvml = sampling->nvml;
    struct gpu_sample *sample = &sampling->sample;
    bool is_known = info->used_gpu_memory != ULLONG_MAX;
    bool is_client = list == nvml->nvmlDeviceGetMPSComputeRunningProcesses_v2;

    if (is_client)
        *vec_push(&sampling->mps_clients) = info->pid;
    if (find(sample, info->pid) || is_mps_server(info->pid))
        return;
    sample->tells_memory &= is_known;
    *vec_push(&sample->processes) =
        (struct gpu_process){info->pid, is_known ? (int64_t)(info->used_gpu_memory >> 20) : 0,
                             .only_draws = list == nvml->nvmlDeviceGetGraphicsRunningProcesses_v2};
}

static bool add_list(struct sampling *sampling, list_fn *list)
{
    for (unsigned room = ROOM_AT_FIRST; list && room <= ROOM_MAX; room *= 4) {
        AUTO_FREE struct nv_process_info *infos = mem_zeroed(room * sizeof *infos);
        unsigned count = room, code = list(sampling->handle, &count, infos);

        for (unsigned i = 0; code == NV_SUCCESS && i < MIN(count, room); i++)
            add(sampling, &infos[i], list);
        if (code != NV_ERROR_INSUFFICIENT_SIZE)
            return code == NV_SUCCESS;
    }
    return false;
}

/* The driver may give several figures for a process. Returns the sum of the last of each. */
static int64_t read_process_utils(struct sampling *sampling)
{
    unsigned room = 16 * (unsigned)sampling->sample.processes.count + ROOM_AT_FIRST, count = room;
    AUTO_FREE struct nv_process_utilization_sample *utils = mem_zeroed(room * sizeof *utils);
    unsigned long long since_us = (unsigned long long)(clock_wall_ms() - LOOK_BACK_MS) * 1000;
    int64_t sum = 0;

    if (NVML_OPTIONAL(sampling->nvml, nvmlDeviceGetProcessUtilization, sampling->handle, utils,
                      &count, since_us) != NV_SUCCESS)
        return 0;
    for (unsigned i = 0; i < MIN(count, room); i++) {
        struct gpu_process *process = find(&sampling->sample, utils[i].pid);

        if (process && utils[i].sm_util <= 100) {
            sum += utils[i].sm_util - process->util;
            process->util = utils[i].sm_util;
        }
    }
    return sum;
}

/* What the driver lays at no process's door is that of MPS's clients, or with no figures, of all.
 */
static void divide_util(struct sampling *sampling, int64_t util)
{
    struct gpu_sample *sample = &sampling->sample;
    int64_t known = sample->processes.count > 1 ? read_process_utils(sampling) : 0;
    int64_t takers = (int64_t)(known ? sampling->mps_clients.count : sample->processes.count);

    vec_each (process, &sample->processes)
        if (takers && (!known || ints_contain(&sampling->mps_clients, process->pid)))
            process->util += (MAX(util - known, 0) + takers - 1) / takers;
}

static void divide_power(struct gpu_sample *sample, int64_t milliwatts)
{
    int64_t util = 0, count = (int64_t)sample->processes.count;

    vec_each (process, &sample->processes)
        util += process->util;
    vec_each (process, &sample->processes)
        process->milliwatts = util ? milliwatts * process->util / util : milliwatts / count;
    sample->spare_milliwatts = count ? 0 : milliwatts;
}

static int64_t used_mib_of(const struct gpu_sample *sample)
{
    int64_t sum = 0;

    vec_each (process, &sample->processes)
        sum += process->mem_mib;
    return sample->tells_memory ? sum : METER_UNKNOWN;
}

struct gpu_sample nvml_sample(const struct nvml *nvml, struct nv_device *handle, const char *uuid)
{
    struct sampling sampling = {nvml, handle, {.tells_memory = true}};
    struct gpu_sample *sample = &sampling.sample;
    struct nv_utilization rates;
    unsigned milliwatts, celsius;

    if (!add_list(&sampling, nvml->nvmlDeviceGetComputeRunningProcesses_v2))
        return (struct gpu_sample){0};
    add_list(&sampling, nvml->nvmlDeviceGetMPSComputeRunningProcesses_v2);
    add_list(&sampling, nvml->nvmlDeviceGetGraphicsRunningProcesses_v2);
    sample->uuid = str_copy(uuid);
    sample->meters =
        (struct gpu_meters){METER_UNKNOWN, used_mib_of(sample), METER_UNKNOWN, METER_UNKNOWN};
    /* A MIG slice tells none of these, so any process counts as work. */
    sample->busy = sample->processes.count;
    if (NVML_OPTIONAL(nvml, nvmlDeviceGetUtilizationRates, handle, &rates) == NV_SUCCESS) {
        sample->busy = rates.gpu;
        sample->meters.util = MIN(rates.gpu, 100);
        divide_util(&sampling, sample->meters.util);
    }
    if (NVML_OPTIONAL(nvml, nvmlDeviceGetPowerUsage, handle, &milliwatts) == NV_SUCCESS) {
        sample->meters.milliwatts = milliwatts;
        divide_power(sample, milliwatts);
    }
    if (NVML_OPTIONAL(nvml, nvmlDeviceGetTemperature, handle, NV_TEMPERATURE_GPU, &celsius) ==
        NV_SUCCESS)
        sample->meters.celsius = celsius;
    ints_done(&sampling.mps_clients);
    return *sample;
}

void nvml_sample_outsiders(const struct gpu_sample *sample, struct gpu *gpu)
{
    vec_each (process, &sample->processes) {
        AUTO_FREE char *path = str_format("/proc/%" PRId64, process->pid);
        struct stat status;

        /* A supervisor adopts its step's orphans, so it is above every process of a job. */
        if (!process->only_draws && !process_descends_from(process->pid, "berth-supervisor"))
            *vec_push(&gpu->outsiders) = (struct outsider){
                process->pid, stat(path, &status) == 0 ? (int64_t)status.st_uid : -1};
    }
}
