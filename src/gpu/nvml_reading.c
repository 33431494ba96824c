#include "gpu/nvml_reading.h"

#include <errno.h>

#include "gpu/nvml_sample.h"

bool reading_check(struct reading *reading, unsigned code, const char *action)
{
    if (code != NV_SUCCESS && !reading->failure) {
        reading->failure = code;
        error_done(&reading->problem);
        nvml_fail(reading->nvml, code, action, &reading->problem);
    }
    return code == NV_SUCCESS;
}

bool reading_check_optional(struct reading *reading, unsigned code, const char *action)
{
    return code != NV_ERROR_NOT_SUPPORTED && code != NV_ERROR_NO_PERMISSION &&
           reading_check(reading, code, action);
}

void reading_defer(struct reading *reading, const char *problem)
{
    if (reading->problem.text)
        return;
    error_set(&reading->problem, EAGAIN, "%s", problem);
    reading->device.gpu.vitals.preparing = true;
}

void reading_add_sample(struct reading *reading, struct nv_device *handle, struct gpu *gpu)
{
    AUTO(gpu_sample) sample = nvml_sample(reading->nvml, handle, gpu->uuid);

    nvml_sample_outsiders(&sample, gpu);
    if (sample.uuid)
        *vec_push(&reading->device.samples) = TAKE(sample);
}
