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
    const struct live_partition *partition; /* NULL if the configuration no longer has it */
    struct step_list steps;                 /* those that have not ended */
    struct live_node *node;                 /* while it holds a grant */
    int64_t retired_ms;                     /* when it was known to have ended */
    TAILQ_ENTRY(live_job) link;
};

TAILQ_HEAD(job_chain, live_job);

struct live_node {
    struct node node;          /* until it has caught up, its inventory is what the files expect */
    struct node_config config; /* only the name, if no file names it */
    struct node_verdict verdict;
    bool connected;
    int64_t silent_ms;           /* since when it is not */
    VEC(struct step_key) strays; /* steps that it runs and should not, until they are gone */
    VEC(struct live_job *) jobs;
    struct pool whole;  /* all that it has */
    struct pool usable; /* less what is faulty or drained */
    struct pool used;
    /* For the current walk along the queue: */
    struct pool spare; /* what the next job can have without delaying one ahead of it */
    bool claimed;      /* a job that had to wait has set its share aside here */
};

struct live_nodes {
    VEC_OF(struct live_node *);
};

struct live_partition {
    const struct partition *config;
    struct live_nodes nodes; /* lightest first */
};

struct core {
    struct config config;
    int64_t generation; /* of the nodes' setups */
    int64_t owner_uid;  /* who started the cluster: an admin, and unless root, its only user */
    int64_t last_job_id;
    int64_t forgot_ms;           /* when jobs were last forgotten */
    int64_t health_check_ms;     /* when the next is due */
    VEC(struct live_job *) jobs; /* in order of id */
    struct live_nodes nodes;     /* in order of name */
    VEC(struct live_partition) partitions;
    struct job_chain queue;  /* by their partitions' tiers, and then in order of id */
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
void core_save_job(struct core *core, const struct live_job *job);
void core_save_step(struct core *core, const struct step *step);
void core_save_node(struct core *core, const struct live_node *node);
/* A line for the controller's log. */
void core_note(struct core *core, const char *format, ...) PRINTF_LIKE(2, 3);
void live_job_free(struct live_job *job);

/* configure.c */
/* Brings nodes, partitions and the queue into line with `config`. */
void configure_all(struct core *core, int64_t now_ms);
/* Every node has to be sent its setup again. */
void core_new_generation(struct core *core, int64_t now_ms);
/* After a node has come or gone, or its weight has changed. */
void configure_partition_nodes(struct core *core);
/* Makes a node's inventory what its configuration expects, until the node itself says otherwise. */
void configure_expected(struct core *core, struct live_node *node);
const struct live_partition *partition_find(const struct core *core, const char *name);

/* nodes.c */
struct live_node *node_find(const struct core *core, const char *name);
/* Finds or adds. */
struct live_node *node_named(struct core *core, const char *name, int64_t now_ms);
void node_drop(struct core *core, struct live_node *node);
/* After its inventory, configuration or verdict has changed. */
void node_recount(struct core *core, struct live_node *node);
struct site node_site(const struct core *core, const struct live_node *node,
                      const struct partition *partition);
/* Its features and temporary disk are what the demand asks for. */
bool node_suits(const struct live_node *node, const struct demand *demand);
bool node_is_ready(const struct core *core, const struct live_node *node);
bool node_takes_jobs(const struct core *core, const struct live_node *node);
void node_add_job(struct live_node *node, struct live_job *job);
void node_remove_job(struct live_node *node, struct live_job *job);
void live_node_free(struct live_node *node);

/* verdicts.c */
/* NODE_DRAIN or NODE_DOWN. Running jobs are not touched. */
void verdict_close(struct core *core, struct live_node *node, enum node_change change,
                   const char *reason, int64_t uid, int64_t now_ms);
/* Applies ReturnToService to a node that registers. */
void verdict_on_return(struct core *core, struct live_node *node, bool new_agent, bool rebooted,
                       int64_t now_ms);
/* Marks the node down once it has been silent for SlurmdTimeout. Returns when that is, or 0. */
int64_t verdict_on_silence(struct core *core, struct live_node *node, int64_t now_ms);

/* queue.c */
int64_t queue_tier(const struct live_job *job);
void queue_add(struct core *core, struct live_job *job);
void queue_remove(struct core *core, struct live_job *job);

/* admit.c */
/* Why a job's partition would not start it, whatever is free; REASON_NONE if it would. */
enum reason admit_obstacle(const struct live_partition *partition, const struct job_spec *spec);
/* Checks a new job against the configuration and the nodes, and completes its spec. */
int admit_job(const struct core *core, struct caller caller, struct job_spec *spec,
              struct need *need, struct error *err);

/* lifecycle.c */
/* Takes the grant. */
void job_start(struct core *core, struct live_job *live, struct live_node *node, struct grant grant,
               int64_t now_ms);
/* Ends a job that has not ended. `signal` is 0 or SIGKILL, as in struct step_signal. */
void job_cancel(struct core *core, struct live_job *live, int64_t by_uid, int64_t signal,
                int64_t now_ms);
/* Takes a running job off its node for a fault of the node's, to be requeued if it can be. */
void job_evict(struct core *core, struct live_job *live, const char *why, int64_t now_ms);
/* The step is gone when this returns, and so may be the job's others that had not started. */
void job_step_ended(struct core *core, struct live_job *live, struct step *step,
                    const struct step_end *end, int64_t now_ms);

/* timers.c */
void job_retire(struct core *core, struct live_job *job, int64_t now_ms);
void node_check_health(struct core *core, const struct live_node *node);

/* steps.c */
struct step *step_find(const struct live_job *job, int64_t step_id);
bool step_is_lead(const struct job *job, const struct step *step);
/* Starts the step of this id that no srun asks for: the lead step, the Prolog or the Epilog. */
void step_start_own(struct core *core, struct live_job *live, int64_t id, int64_t now_ms);
void step_start_waiting(struct core *core, struct live_job *job, int64_t now_ms);
void step_launch(struct core *core, const struct live_job *job, const struct step *step);
void step_send(struct core *core, const struct live_node *node, struct step_signal signal);
/* Tells a step that has started to end, or ends one that has not, which is then gone. */
void step_stop(struct core *core, struct live_job *job, struct step *step, int64_t signal,
               int64_t now_ms);
void step_finish(struct core *core, struct live_job *job, struct step *step,
                 const struct step_end *end);
