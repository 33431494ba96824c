/* One GPU's Xid and ECC events. Each GPU has its own set, since a bad one fails every wait. */
#pragma once

#include "gpu/nvml.h"

/* NULL if the GPU has no such events to give, or cannot be reached. Earlier ones are lost. */
struct nv_event_set *nvml_events_open(const struct nvml *nvml, struct nv_device *handle);
void nvml_events_close(const struct nvml *nvml, struct nv_event_set *events);

/* Takes the events that are waiting. Returns the first hardware Xid among them, or 0. */
int64_t nvml_events_take(const struct nvml *nvml, struct nv_event_set *events);
