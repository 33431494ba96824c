/* Who has used what, and what follows from that: limits and priorities. */
#pragma once

#include "core/state.h"

/* The tally by which fair share goes, in thousandths of what is billed. */
#define SHARE_TALLY "share"

enum {
    SHARE_UNIT = 1000
};

struct live_ledger {
    struct ledger saved;
    struct tallies running; /* what its jobs hold now, and so the rate at which `used` grows */
    int64_t running_jobs;
    int64_t submitted_jobs; /* with those */
    size_t node;            /* in the share tree */
    /* In the book, or NULL: */
    const struct qos *qos;
    const struct qos *partition_qos;
};

/* book.c */
bool book_enforces(const struct core *core, enum enforcement what);
/* The user's in that account, or else in the default one, or NULL. */
const struct association *book_association_of(const struct core *core, int64_t uid,
                                              const char *account);
/* Checks a spec's account and QOS, with the cause in the error's second line. */
int book_check_job(const struct core *core, int64_t uid, const struct job_spec *spec,
                   enum reason *reason, struct error *err);
/* Fills in the user's defaults. */
void book_complete_job(const struct core *core, int64_t uid, struct job_spec *spec);

/* ledgers.c */
struct live_ledger *ledger_of(struct core *core, int64_t uid, const struct job_spec *spec,
                              const struct live_partition *partition);
/* After the book has changed. */
void ledgers_link(struct core *core);
void ledgers_restore(struct core *core, struct ledger *saved);
bool ledger_is_under(const struct core *core, const struct live_ledger *ledger,
                     const struct association *association);
double ledger_used_ms(const struct core *core, const struct live_ledger *ledger, const char *tres,
                      int64_t now_ms);
/* The tallies, with "billing". Takes them. */
struct tallies ledger_bill(const struct core *core, const struct live_partition *partition,
                           struct tallies tallies);
void ledgers_free(struct core *core);

/* limits.c */
struct overrun {
    const struct limit *limit;             /* NULL if there is none */
    const struct association *association; /* whose it is */
    const struct qos *qos;
    int64_t asked;
    int64_t used;
};

bool limits_apply(const struct core *core);
/* The first limit that the job would pass, if it started with these. */
struct overrun limits_check_grants(struct core *core, const struct job *job,
                                   const struct live_partition *partition,
                                   const struct grants *grants, int64_t now_ms);
/* The same for the least that it can come to. */
struct overrun limits_check_job(struct core *core, const struct live_job *job,
                                const struct live_partition *partition, int64_t now_ms);
/* The type of GPU that it limits the number of, or NULL. */
const char *limit_gpu_type(const struct limit *limit);
/* For each type of GPU that has a limit, one more than is left of it. */
struct tallies limits_gpus_barred(const struct core *core, const struct live_ledger *ledger,
                                  int64_t now_ms);
/* The MaxWall that applies, or 0. */
int64_t limits_max_wall_min(struct core *core, int64_t uid, const struct job_spec *spec);
/* Whether `count` such jobs may be submitted, in place of `former` if that is not NULL. */
int limits_admit(struct core *core, int64_t uid, const struct job_spec *spec, int64_t count,
                 const struct live_job *former, struct error *err);

/* overrun.c */
/* Slurm's reason code. */
const char *overrun_code(const struct overrun *overrun);
char *overrun_describe(const struct overrun *overrun);

/* priority.c */
/* All that a job's priority follows from, but for its id and age. */
struct rating {
    const struct live_ledger *ledger;
    int64_t given; /* by an admin */
    int64_t nice;
    int64_t fixed; /* the part that does not change with time, in millionths */
    /* As the shares were last ranked: */
    int64_t fair_share;
    int64_t ranked_ms;
};

struct rating priority_rate(struct core *core, const struct live_job *job);
int64_t priority_of(const struct core *core, const struct rating *rating, int64_t family_id,
                    int64_t eligible_ms);
/* Sets the job's priority, by the shares as they were last ranked. */
void priority_set(struct core *core, struct live_job *job);
/* Ranks the shares and sorts the queue anew, unless that would cost too much so soon. */
void priority_refresh(struct core *core, int64_t now_ms);
