/*
 * Processes that compute on a GPU and belong to no job, such as a container that a job left behind.
 */
#include <inttypes.h>
#include <sys/stat.h>

#include "base/str.h"
#include "gpu/nvml_reading.h"
#include "os/process.h"

enum {
    PROCESSES_MAX = 256
};

void reading_add_outsiders(struct reading *reading)
{
    struct nv_process_info processes[PROCESSES_MAX];
    unsigned count = PROCESSES_MAX;

    if (NVML_OPTIONAL(reading->nvml, nvmlDeviceGetComputeRunningProcesses_v2, reading->handle,
                      &count, processes) != NV_SUCCESS)
        return;
    for (unsigned i = 0; i < MIN(count, PROCESSES_MAX); i++) {
        int64_t pid = processes[i].pid;
        AUTO_FREE char *path = str_format("/proc/%" PRId64, pid);
        struct stat status;

        /* A supervisor adopts its step's orphans, so it is above every process of a job. */
        if (!process_descends_from(pid, "berth-supervisor"))
            *vec_push(&reading->device.gpu.outsiders) =
                (struct outsider){pid, stat(path, &status) == 0 ? (int64_t)status.st_uid : -1};
    }
}
