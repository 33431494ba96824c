#include "gpu/nvml_reading.h"

#include <errno.h>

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
