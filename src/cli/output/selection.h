/* Which jobs and steps a command line asks for. Each function takes a list with commas. */
#pragma once

#include "base/error.h"
#include "model/request.h"

/* JOB[_TASKS][.STEP] */
struct job_pick {
    struct job_ref job;
    bool one_step;
    int64_t step_id;
};

/* An empty list is no restriction. */
struct selection {
    struct job_filter filter;  /* what the controller can judge */
    VEC(struct job_pick) refs; /* in order of id */
    bool by_state;             /* even if none of the states is one that a job can have here */
    struct strv accounts;
    struct strv qos;
    struct strv wckeys;
    struct strv reservations;
    struct strv nodes;
    struct ints gids;
    struct strv hidden; /* partitions whose jobs are left out */
};

bool job_pick_parse(struct job_pick *ref, const char *text);
void job_pick_done(struct job_pick *ref);

/* Each of these stops at an item that is not valid, fails, and makes that item the error's text. */
int selection_add_jobs(struct selection *selection, const char *list, struct error *err);
/* Takes "all", and all of Slurm's names and codes in either case. */
int selection_add_states(struct selection *selection, const char *list, struct error *err);
int selection_add_groups(struct selection *selection, const char *list, struct error *err);
/* This one takes the other users all the same. An unknown one has no jobs. */
int selection_add_users(struct selection *selection, const char *list, struct error *err);
void selection_done(struct selection *selection);

/* The names that selection_add_states() takes. */
char *selection_state_names(void);
/* Adds the members of a job that selection_narrow() reads. */
void selection_add_members(const struct selection *selection, struct strv *members);

bool selection_has_state(const struct selection *selection, enum state state);
/*
 * Whether a job that has passed the filter is wanted, or one of its steps. Of an array's tasks that
 * wait, it leaves only those that are.
 */
bool selection_narrow(const struct selection *selection, struct job *job);
/* For a job that is wanted: whether for its own sake, and whether for this step's. */
bool selection_has_whole_job(const struct selection *selection, const struct job *job);
bool selection_has_step(const struct selection *selection, const struct job *job,
                        const struct step *step);
