/* Finding a machine's NVIDIA GPUs through NVML, once or again and again. */
#pragma once

#include "gpu/nvml_inquiries.h"

/* One initialisation of NVML, which fixes the set of GPUs. A zeroed session has not begun. */
struct nvml_session {
    bool begun;
    struct nvml nvml;
    struct inquiries inquiries;
    struct gpu_survey driver; /* all but the GPUs */
};

/*
 * Begins the session if it has not, and reads every GPU for up to `patience_ms` (0: until it counts
 * as hung). This cannot fail: whatever is wrong is a `problem` of the survey or of one GPU. It can
 * hang while it begins, and can leave threads stuck in the driver.
 */
struct gpu_survey nvml_survey(struct nvml_session *session, const struct machine *machine,
                              int patience_ms);

/* Makes the next survey begin afresh. False, and nothing is done, while a thread is in NVML. */
bool nvml_session_end(struct nvml_session *session);
