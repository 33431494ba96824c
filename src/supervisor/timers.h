/*
 * When a step's time is up, and when it is warned of that. No I/O. Times are on the steady clock,
 * where 0 is never.
 */
#pragma once

#include "proto/bodies.h"

struct timers {
    int64_t job_end_ms;
    int64_t own_end_ms;   /* the step's own limit */
    int64_t suspended_ms; /* since when it has been */
    bool warns;           /* the job's --signal is for this step */
    bool has_warned;
    int64_t notice_ms;     /* how long before the job's end */
    int64_t not_before_ms; /* for a notice that is longer than the whole limit */
};

struct timers timers_start(const struct launch *launch, int64_t now_ms, int64_t wall_ms);
void timers_adjust(struct timers *timers, const struct step_terms *terms, int64_t now_ms);

int64_t timers_limit_ms(const struct timers *timers);
int64_t timers_warning_ms(const struct timers *timers);

/* The sooner of two times. */
int64_t timers_sooner(int64_t a_ms, int64_t b_ms);
