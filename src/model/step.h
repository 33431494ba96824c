/*
 * A step is a batch script, or the tasks of one srun, under one supervisor on each of its nodes.
 * A job's lead step starts with it, and its end ends it.
 */
#pragma once

#include "model/resources.h"
#include "model/state.h"
#include "model/usage.h"

enum {
    STEP_BATCH = -1,  /* the id of a batch script's step; srun's count from 0 */
    STEP_PROLOG = -2, /* the admin's programs run as steps too, which no listing shows */
    STEP_EPILOG = -3,
    EXIT_SIGNAL_OOM = 125, /* Slurm's mark for "out of memory" in place of a signal */
};

struct step_key {
    int64_t job_id;
    int64_t attempt; /* how often the job had been requeued */
    int64_t id;
};
RECORD(step_key);

/* Shown as "CODE:SIGNAL". */
struct exit_status {
    int64_t code;
    int64_t signal;
};
RECORD(exit_status);

/* How a step ended: a supervisor's exit record, or all of its supervisors' taken together. */
struct step_end {
    enum state state; /* a final one */
    int64_t at_ms;
    struct exit_status exit; /* the worst of its tasks' */
    char *failure;           /* what kept it from starting or was lost, or NULL */
    bool drains;             /* the failure is the node's, and the next job would meet it too */
    struct usage usage;
};
RECORD(step_end);

/* What srun, or the controller for a batch script, asks for. */
struct step_spec {
    char *name;
    struct demand demand;   /* what it leaves out is the job's */
    int64_t time_limit_min; /* 0: only the job's */
    bool exact;             /* take only the CPUs that the tasks need */
    bool overlap;           /* share resources with the job's other steps */
    char *srun;             /* how to reach its srun; NULL for a batch script, and in listings */
};
RECORD(step_spec);

struct step {
    struct step_key key;
    struct step_spec spec;
    enum state state;
    struct grants grants;
    struct bitmap live_on; /* by index in `grants`: where it has not been heard to end */
    int64_t start_ms;
    struct step_end end; /* complete once the state is final */
};
RECORD(step);

struct step_list {
    VEC_OF(struct step);
};

void step_list_done(struct step_list *steps);

struct step_report {
    struct step_key key;
    struct step_end end; /* zero in a hello, for a step that is still running */
    int64_t told_ms;     /* when this was sent, by the clock that timed the end; or 0 */
};
RECORD(step_report);

/* What keeps a step from starting or from ending. With no text, that it no longer does. */
struct hindrance {
    struct step_key key;
    char *text;
};
RECORD(hindrance);

struct step_reports {
    VEC_OF(struct step_report);
};

struct step_signal {
    struct step_key key;
    int64_t signal;  /* with a cause, 0 stands for TERM */
    bool tasks_only; /* spare the tasks' children */
    enum state
        cause; /* if set: the step has to end for this reason, and KILL follows in KillWait */
};
RECORD(step_signal);

/* What holds for a running step from now on. It may be sent again at any time. */
struct step_terms {
    struct step_key key;
    int64_t left_ms; /* of the job's time limit; 0 if it has none, or is suspended */
    bool suspended;
};
RECORD(step_terms);

/* Among a step's tasks, a signal is worse than any code. */
struct exit_status exit_status_worse(struct exit_status a, struct exit_status b);
/* Among a job's steps or an array's tasks, Slurm puts a code before any signal. */
struct exit_status exit_status_higher(struct exit_status a, struct exit_status b);
/* The code, or 128 plus the signal. */
int exit_status_for_shell(struct exit_status exit);

bool step_key_equal(const struct step_key *a, const struct step_key *b);
bool step_is_hook(const struct step_key *key);
/* "0", "batch" and so on, and the reverse. */
char *step_id_format(int64_t id);
bool step_id_parse(const char *text, int64_t *id);
/* "12.0" or "12.batch". */
char *step_key_format(const struct step_key *key);
