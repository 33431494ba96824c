/* Xid and ECC events, raised by changes to the file. Use each set from one thread at a time. */
#include "library.h"
#include "os/clock.h"

#define SUPPORTED \
    ((unsigned long long)(nvmlEventTypeDoubleBitEccError | nvmlEventTypeXidCriticalError))

struct watch {
    nvmlDevice_t device;
    unsigned long long types;
    size_t xids_seen;
    int64_t ecc_seen;
};

struct nvmlEventSet_st {
    VEC_OF(struct watch);
};

nvmlReturn_t nvmlEventSetCreate(nvmlEventSet_t *set)
{
    TRY(library_ready());
    NEED(set, INVALID_ARGUMENT);
    *set = mem_zeroed(sizeof **set);
    return NVML_SUCCESS;
}

nvmlReturn_t nvmlEventSetFree(nvmlEventSet_t set)
{
    TRY(library_ready());
    NEED(set, INVALID_ARGUMENT);
    vec_free(set);
    free(set);
    return NVML_SUCCESS;
}

nvmlReturn_t nvmlDeviceGetSupportedEventTypes(nvmlDevice_t device, unsigned long long *types)
{
    DEVICE_CALL(types);
    *types = SUPPORTED;
    return NVML_SUCCESS;
}

/* What happened before the first registration is never delivered. */
nvmlReturn_t nvmlDeviceRegisterEvents(nvmlDevice_t device, unsigned long long types,
                                      nvmlEventSet_t set)
{
    DEVICE_CALL(set);
    NEED(!(types & ~SUPPORTED), NOT_SUPPORTED);
    vec_each (watch, set) {
        if (watch->device == device) {
            watch->types |= types;
            return NVML_SUCCESS;
        }
    }
    *vec_push(set) = (struct watch){device, types, gpu.xid.count, gpu.ecc};
    return NVML_SUCCESS;
}

static bool take_event(struct watch *watch, const struct fake_gpu *gpu, nvmlEventData_t *event)
{
    *event = (nvmlEventData_t){watch->device, .gpuInstanceId = ~0U, .computeInstanceId = ~0U};
    watch->xids_seen = MIN(watch->xids_seen, gpu->xid.count);
    watch->ecc_seen = MIN(watch->ecc_seen, gpu->ecc);
    if ((watch->types & nvmlEventTypeXidCriticalError) && watch->xids_seen < gpu->xid.count) {
        event->eventType = nvmlEventTypeXidCriticalError;
        event->eventData = (unsigned long long)gpu->xid.items[watch->xids_seen++];
    } else if ((watch->types & nvmlEventTypeDoubleBitEccError) && watch->ecc_seen < gpu->ecc) {
        event->eventType = nvmlEventTypeDoubleBitEccError;
        watch->ecc_seen = gpu->ecc;
    }
    return event->eventType != 0;
}

/* Pending events come first, even from a lost GPU. After them, a lost GPU fails every wait. */
nvmlReturn_t nvmlEventSetWait_v2(nvmlEventSet_t set, nvmlEventData_t *event, unsigned timeout_ms)
{
    TRY(library_ready());
    NEED(set && event, INVALID_ARGUMENT);
    for (int64_t deadline_ms = clock_steady_ms() + timeout_ms;; clock_sleep(POLL_MS)) {
        nvmlReturn_t failure = NVML_SUCCESS;

        vec_each (watch, set) {
            AUTO(fake_gpu) gpu = {0};
            nvmlReturn_t code = library_lookup(watch->device, __func__, &gpu);

            if (gpu.uuid && take_event(watch, &gpu, event))
                return NVML_SUCCESS;
            failure = failure ?: code;
        }
        TRY(failure);
        NEED(clock_steady_ms() < deadline_ms, TIMEOUT);
    }
}
