/* The keys that say who goes first and who may have what. */
#pragma once

#include "conf/reader.h"

/* These read into a field of a struct policy, or of a partition's: */
extern const struct value_type value_scheduler_type, value_scheduler_parameters,
    value_priority_type, value_tres_weights, value_period, value_preempt_type, value_preempt_mode,
    value_enforcement, value_private_data, value_purge_age;
/* And these into a whole struct priorities and a whole struct partition_policy: */
extern const struct value_type value_priority_flags, value_billing_weights;

/* For the rows of PreemptMode. */
#define PREEMPT_MODE_REFUSALS                                        \
    .refused = WORDS("SUSPEND", "GANG", "WITHIN", "PRIORITY", "ON"), \
    .refusal = "Berth preempts only jobs of a lower tier or QOS, by CANCEL or REQUEUE"

/* What holds where a slurm.conf does not say: first come, first served, and nothing enforced. */
struct policy policy_of_slurm(void);
/* Settles what depends on several of the cluster's keys, once all have been read. */
void policy_settle(struct reader *reader, const struct statements *slurm);
