#include "model/settings.h"

struct settings settings_default(int64_t owner_uid)
{
    return (struct settings){
        .cluster = "berth",
        .partition = "main",
        .owner_uid = owner_uid,
        .kill_wait_ms = 30 * INT64_C(1000),
        .min_job_age_ms = 300 * INT64_C(1000),
        .max_requeues = 5,
    };
}
