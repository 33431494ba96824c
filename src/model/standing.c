#include "model/standing.h"

// clang-format off
SCHEMA(factors,
    FIELD(factors, age),
    FIELD(factors, association),
    FIELD(factors, fair_share),
    FIELD(factors, job_size),
    FIELD(factors, partition),
    FIELD(factors, qos),
    LIST_FIELD(factors, tres, tally));

SCHEMA(job_standing,
    FIELD(job_standing, job_id),
    FIELD(job_standing, uid),
    FIELD(job_standing, partition),
    FIELD(job_standing, account),
    FIELD(job_standing, qos),
    FIELD(job_standing, nice),
    FIELD(job_standing, priority),
    RECORD_FIELD(job_standing, fractions, factors));

SCHEMA(share_standing,
    FIELD(share_standing, account),
    FIELD(share_standing, is_user),
    FIELD(share_standing, uid),
    FIELD(share_standing, depth),
    FIELD(share_standing, shares),
    FIELD(share_standing, parents_shares),
    FIELD(share_standing, usage_s),
    FIELD(share_standing, norm_shares),
    FIELD(share_standing, norm_usage),
    FIELD(share_standing, effective_usage),
    FIELD(share_standing, level),
    FIELD(share_standing, fair_share),
    LIST_FIELD(share_standing, used_minutes, tally));

SCHEMA(standings_query,
    FIELD(standings_query, with_jobs),
    FIELD(standings_query, ids),
    FIELD(standings_query, uids),
    FIELD(standings_query, after_id));

SCHEMA(standings,
    FIELD(standings, multifactor),
    RECORD_FIELD(standings, weights, factors),
    LIST_FIELD(standings, jobs, job_standing),
    LIST_FIELD(standings, shares, share_standing),
    FIELD(standings, last_id));

SCHEMA(forecast,
    FIELD(forecast, start_ms),
    FIELD(forecast, nodes),
    FIELD(forecast, partition),
    FIELD(forecast, cpus),
    FIELD(forecast, job_id));

SCHEMA(explanation,
    FIELD(explanation, causes),
    RECORD_FIELD(explanation, forecast, forecast),
    FIELD(explanation, advice));
// clang-format on
