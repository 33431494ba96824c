#include "model/policy.h"

#define DAY_MS (INT64_C(24) * 3600 * 1000)

static const char *const preempt_types[] = {"nobody", "by_partition", "by_qos", NULL};
const char *const preempt_mode_names[] = {"cluster", "off", "cancel", "requeue", NULL};

// clang-format off
SCHEMA(priorities,
    FIELD(priorities, multifactor),
    FIELD(priorities, by_gpu_time),
    FIELD(priorities, age),
    FIELD(priorities, association),
    FIELD(priorities, fair_share),
    FIELD(priorities, job_size),
    FIELD(priorities, partition),
    FIELD(priorities, qos),
    LIST_FIELD(priorities, tres, tally),
    FIELD(priorities, max_age_ms),
    FIELD(priorities, half_life_ms),
    FIELD(priorities, favor_small),
    FIELD(priorities, classic),
    FIELD(priorities, bill_by_max));

SCHEMA(policy,
    FIELD(policy, no_backfill),
    FIELD(policy, backfill_depth),
    RECORD_FIELD(policy, priorities, priorities),
    ENUM_FIELD(policy, preempt_type, preempt_types),
    ENUM_FIELD(policy, preempt_mode, preempt_mode_names),
    FIELD(policy, preempt_exempt_ms),
    FIELD(policy, enforce),
    FIELD(policy, private_data));

SCHEMA(partition_policy,
    FIELD(partition_policy, allow_accounts),
    FIELD(partition_policy, deny_accounts),
    FIELD(partition_policy, allow_qos),
    FIELD(partition_policy, deny_qos),
    FIELD(partition_policy, qos),
    FIELD(partition_policy, job_factor),
    LIST_FIELD(partition_policy, billing, tally),
    FIELD(partition_policy, billing_text),
    ENUM_FIELD(partition_policy, preempt_mode, preempt_mode_names),
    FIELD(partition_policy, grace_s));
// clang-format on

struct policy policy_default(void)
{
    struct policy policy = {
        .backfill_depth = 500,
        .priorities = {.multifactor = true,
                       .by_gpu_time = true,
                       .fair_share = 100000,
                       .max_age_ms = 7 * DAY_MS,
                       .half_life_ms = 7 * DAY_MS},
    };

    bitmap_set(&policy.enforce, ENFORCE_AS_DEFINED);
    return policy;
}
