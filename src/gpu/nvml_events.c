#include "gpu/nvml_events.h"

#include "gpu/xid.h"

enum {
    WANTED = NV_EVENT_TYPE_XID_CRITICAL_ERROR | NV_EVENT_TYPE_DOUBLE_BIT_ECC_ERROR,
    EVENTS_MAX = 1024, /* at a time, so that a storm of them does not look like a hang */
};

struct nv_event_set *nvml_events_open(const struct nvml *nvml, struct nv_device *handle)
{
    struct nv_event_set *events;
    unsigned long long types;

    if (NVML_OPTIONAL(nvml, nvmlDeviceGetSupportedEventTypes, handle, &types) != NV_SUCCESS ||
        !(types & WANTED) || NVML_OPTIONAL(nvml, nvmlEventSetCreate, &events) != NV_SUCCESS)
        return NULL;
    /* Asking for one type that is not supported registers none. */
    if (NVML_OPTIONAL(nvml, nvmlDeviceRegisterEvents, handle, types & WANTED, events) == NV_SUCCESS)
        return events;
    nvml_events_close(nvml, events);
    return NULL;
}

void nvml_events_close(const struct nvml *nvml, struct nv_event_set *events)
{
    if (events)
        NVML_OPTIONAL(nvml, nvmlEventSetFree, events);
}

int64_t nvml_events_take(const struct nvml *nvml, struct nv_event_set *events)
{
    struct nv_event_data event;
    int64_t first = 0;

    for (int taken = 0; events && taken < EVENTS_MAX; taken++) {
        if (NVML_OPTIONAL(nvml, nvmlEventSetWait_v2, events, &event, 0) != NV_SUCCESS)
            break;

        bool is_ecc = event.event_type == NV_EVENT_TYPE_DOUBLE_BIT_ECC_ERROR;
        int64_t xid = is_ecc ? XID_DOUBLE_BIT_ECC : (int64_t)event.event_data;
        if (!first && xid_hardware_fault(xid))
            first = xid;
    }
    return first;
}
