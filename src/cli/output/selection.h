/* Which jobs and steps a command line asks for. Each function takes a list with commas. */
#pragma once

#include "base/error.h"
#include "model/job.h"

/* JOB[_TASK][.STEP] */
struct job_ref {
    int64_t job_id;
    bool one_task; /* of an array */
    bool one_step;
    int64_t step_id;
};

struct selection {
    struct job_filter filter; /* what the controller can judge */
    VEC(struct job_ref) refs;
    bool by_state; /* even if none of the states is one that a job can have here */
};

bool job_ref_parse(struct job_ref *ref, const char *text);

/* Each of these stops at an item that is not valid, fails, and makes that item the error's text. */
int selection_add_jobs(struct selection *selection, const char *list, struct error *err);
/* Takes "all", and all of Slurm's names and codes in either case. */
int selection_add_states(struct selection *selection, const char *list, struct error *err);
/* This one takes the other users all the same. An unknown one has no jobs. */
int selection_add_users(struct selection *selection, const char *list, struct error *err);
void selection_done(struct selection *selection);

/* The names that selection_add_states() takes. */
char *selection_state_names(void);

bool selection_has_state(const struct selection *selection, enum state state);
/* These look at the ids alone. */
bool selection_has_job(const struct selection *selection, int64_t job_id);
bool selection_has_whole_job(const struct selection *selection, int64_t job_id);
bool selection_has_step(const struct selection *selection, const struct step_key *key);
