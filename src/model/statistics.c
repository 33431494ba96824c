#include "model/statistics.h"

// clang-format off
SCHEMA(timing,
    FIELD(timing, count),
    FIELD(timing, total_us),
    FIELD(timing, last_us),
    FIELD(timing, max_us),
    FIELD(timing, buckets));

SCHEMA(job_counts,
    FIELD(job_counts, submitted),
    FIELD(job_counts, started),
    FIELD(job_counts, backfilled),
    FIELD(job_counts, completed),
    FIELD(job_counts, cancelled),
    FIELD(job_counts, failed),
    FIELD(job_counts, pending),
    FIELD(job_counts, running),
    FIELD(job_counts, queued));

SCHEMA(request_timing,
    FIELD(request_timing, type),
    FIELD(request_timing, uid),
    RECORD_FIELD(request_timing, timing, timing));

SCHEMA(statistics,
    FIELD(statistics, now_ms),
    FIELD(statistics, since_ms),
    RECORD_FIELD(statistics, jobs, job_counts),
    FIELD(statistics, backfilled_before),
    RECORD_FIELD(statistics, loop, timing),
    RECORD_FIELD(statistics, commit, timing),
    RECORD_FIELD(statistics, schedule, timing),
    LIST_FIELD(statistics, by_type, request_timing),
    LIST_FIELD(statistics, by_user, request_timing));
// clang-format on

void timing_add(struct timing *timing, int64_t took_us)
{
    size_t bucket = took_us > 0 ? (size_t)(64 - __builtin_clzll((uint64_t)took_us)) : 0;

    while (timing->buckets.count <= bucket)
        vec_push(&timing->buckets);
    timing->buckets.items[bucket]++;
    timing->count++;
    timing->total_us += took_us;
    timing->last_us = took_us;
    timing->max_us = MAX(timing->max_us, took_us);
}

int64_t timing_mean_us(const struct timing *timing)
{
    return timing->count ? timing->total_us / timing->count : 0;
}

int64_t timing_percentile_us(const struct timing *timing, int percent)
{
    int64_t seen = 0, bound_us = 0;

    vec_each (bucket, &timing->buckets) {
        seen += *bucket;
        if (seen * 100 >= timing->count * percent || bound_us >= timing->max_us)
            break;
        bound_us = 2 * bound_us + 1;
    }
    return MIN(bound_us, timing->max_us);
}
