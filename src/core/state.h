/*
 * The core's state, for its own files.
 *
 * What must stay true:
 * - A job holds its grant from its start until the last of its steps has ended, and a step has
 *   ended only when its node says that no process is left, or is known to have lost it.
 * - A PENDING job is in `queue` unless it is held. A job that has ended is in `ended`.
 * - Whatever changes in a job, step or node that must survive a restart goes into `changes`.
 */
#pragma once

#include <sys/queue.h>

#include "core/core.h"
#include "sched/place.h"

struct live_job {
    struct job job;
    struct need need;
    struct step_list steps; /* those that have not ended */
    struct live_node *node; /* while it holds a grant */
    int64_t forget_ms;      /* once it has ended */
    TAILQ_ENTRY(live_job) link;
};

TAILQ_HEAD(job_chain, live_job);

struct live_node {
    struct node node;
    bool connected;
    int64_t down_ms;
    VEC(struct step_key) strays; /* steps that it runs and should not, until they are gone */
    VEC(struct live_job *) jobs;
    struct pool whole;  /* all that it has */
    struct pool usable; /* less its faulty GPUs */
    struct pool used;
    /* For the current walk along the queue: */
    struct pool spare; /* what the next job can have without delaying one ahead of it */
    bool claimed;      /* a job that had to wait has set its share aside here */
};

struct core {
    const struct config *config;
    int64_t owner_uid; /* who started the cluster: an admin, and unless root, its only user */
    int64_t last_job_id;
    VEC(struct live_job *) jobs; /* in order of id */
    VEC(struct live_node *) nodes;
    struct job_chain queue;  /* in order of id */
    struct job_chain ended;  /* in the order in which they will be forgotten */
    struct live_job *cursor; /* the next in the queue to consider */
    bool walk_is_stale;      /* something changed that the jobs before the cursor should see */
    struct changes changes;
    struct effects effects;
};

/* core.c */
/* The place in `jobs` of the first whose id is at least `id`. */
size_t core_job_index(const struct core *core, int64_t id);
struct live_job *core_find_job(const struct core *core, int64_t id, struct error *err);
/* Also checks that the caller is the job's owner or an admin. */
struct live_job *core_find_own_job(const struct core *core, struct caller caller, int64_t id,
                                   struct error *err);
bool core_is_admin(const struct core *core, struct caller caller);
void core_save_job(struct core *core, const struct live_job *job);
void core_save_step(struct core *core, const struct step *step);
void live_job_free(struct live_job *job);

/* nodes.c */
struct live_node *node_find(const struct core *core, const char *name);
/* Takes `description`, as a new node's if `node` is NULL. */
struct live_node *node_describe(struct core *core, struct live_node *node,
                                struct node *description);
struct site node_site(const struct live_node *node);
bool node_takes_jobs(const struct live_node *node);
void node_add_job(struct live_node *node, struct live_job *job);
void node_remove_job(struct live_node *node, struct live_job *job);
void live_node_free(struct live_node *node);

/* queue.c */
void queue_add(struct core *core, struct live_job *job);
void queue_remove(struct core *core, struct live_job *job);

/* lifecycle.c */
void job_start(struct core *core, struct live_job *job, struct live_node *node,
               const struct pool *taken, int64_t now_ms);
/* Ends a job that has not ended. `signal` is 0 or SIGKILL, as in struct step_signal. */
void job_cancel(struct core *core, struct live_job *job, int64_t by_uid, int64_t signal,
                int64_t now_ms);
/* The step is gone when this returns, and so may be the job's others that had not started. */
void job_step_ended(struct core *core, struct live_job *job, struct step *step,
                    const struct step_end *end, int64_t now_ms);
void job_retire(struct core *core, struct live_job *job, int64_t now_ms);

/* steps.c */
struct step *step_find(const struct live_job *job, int64_t step_id);
bool step_is_lead(const struct job *job, const struct step *step);
void step_start_lead(struct core *core, struct live_job *job, int64_t now_ms);
void step_start_waiting(struct core *core, struct live_job *job, int64_t now_ms);
void step_launch(struct core *core, const struct live_job *job, const struct step *step);
void step_send(struct core *core, const struct live_node *node, struct step_signal signal);
/* Tells a step that has started to end, or ends one that has not, which is then gone. */
void step_stop(struct core *core, struct live_job *job, struct step *step, int64_t signal,
               int64_t now_ms);
void step_finish(struct core *core, struct live_job *job, struct step *step,
                 const struct step_end *end);
