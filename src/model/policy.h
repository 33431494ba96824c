/* Who goes first, and who may have what: the keys of slurm.conf that say so. */
#pragma once

#include "model/tally.h"

/* The unit of a weight in a tally, such as TRESBillingWeights'. One for "mem" is for each MiB. */
#define WEIGHT_ONE INT64_C(1000000000)

struct priorities {
    bool multifactor;
    bool by_gpu_time; /* with no TRESBillingWeights, use is GPU time instead of CPU time */
    int64_t age;      /* the PriorityWeight keys */
    int64_t association;
    int64_t fair_share;
    int64_t job_size;
    int64_t partition;
    int64_t qos;
    struct tallies tres; /* these are whole numbers too */
    int64_t max_age_ms;
    int64_t half_life_ms; /* 0: use never decays */
    bool favor_small;
    bool classic;     /* PriorityFlags=NO_FAIR_TREE */
    bool bill_by_max; /* PriorityFlags=MAX_TRES */
};
RECORD(priorities);

enum preempt_type {
    PREEMPT_NOBODY,
    PREEMPT_BY_PARTITION, /* a higher PriorityTier preempts a lower */
    PREEMPT_BY_QOS,
};

/* What becomes of a job that is preempted. */
enum preempt_mode {
    PREEMPT_UNSAID, /* of a partition or QOS: the cluster's. Of the cluster: off */
    PREEMPT_OFF,
    PREEMPT_CANCEL,
    PREEMPT_REQUEUE,
};

/* "cluster", "off", "cancel", "requeue"; NULL-terminated. */
extern const char *const preempt_mode_names[];

enum enforcement {
    ENFORCE_AS_DEFINED, /* with no slurm.conf: whatever sacctmgr has defined, for those it names */
    ENFORCE_ASSOCIATIONS,
    ENFORCE_LIMITS,
    ENFORCE_QOS,
    ENFORCE_SAFE,
};

enum private_data {
    PRIVATE_JOBS,
    PRIVATE_ACCOUNTS, /* `accounts` or `users` */
    PRIVATE_USAGE,
    PRIVATE_RESERVATIONS,
};

struct policy {
    bool no_backfill;       /* sched/builtin */
    int64_t backfill_depth; /* bf_max_job_test: how many waiting jobs are given a start time */
    struct priorities priorities;
    enum preempt_type preempt_type;
    enum preempt_mode preempt_mode;
    int64_t preempt_exempt_ms; /* a job that has run for less is spared */
    struct bitmap enforce;     /* by enum enforcement, with all that each implies */
    struct bitmap private_data;
};
RECORD(policy);

/* That of a cluster with no slurm.conf: users get equal shares of GPU time. */
struct policy policy_default(void);

/* A partition's part in all that. */
struct partition_policy {
    struct strv allow_accounts; /* empty: all */
    struct strv deny_accounts;
    struct strv allow_qos;
    struct strv deny_qos;
    char *qos; /* whose limits apply to its jobs, before their own */
    int64_t job_factor;
    struct tallies billing;
    char *billing_text; /* as it was written */
    enum preempt_mode preempt_mode;
    int64_t grace_s;
};
RECORD(partition_policy);
