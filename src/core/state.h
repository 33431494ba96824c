/*
 * The core's state, for its own files.
 *
 * What must stay true:
 * - A job holds its grants from its start until the last of its steps has ended. A step has ended
 *   only when each of its nodes says that no process is left, or is known or taken to have lost it.
 * - A PENDING job is in `queue` once nothing but resources and limits keep it waiting. A job that
 *   has ended is in `ended`; the one with an array's id joins that last, since it has the script.
 * - A pointer to a live_job holds until core_tick(), unless the job holds grants or is in an array.
 *   Keep its slot or its id instead.
 * - Whatever changes in a job, step or node that must survive a restart goes into `changes`.
 */
#pragma once

#include <sys/queue.h>

#include "base/map.h"
#include "base/parcel.h"
#include "core/core.h"
#include "sched/fair_share.h"
#include "sched/spread.h"
#include "sched/timeline.h"
#include "sched/vacancies.h"

struct live_jobs {
    VEC_OF(struct live_job *);
};

struct live_nodes {
    VEC_OF(struct live_node *);
};

/* What there is of a job even while it sleeps: see roster.c. */
struct slot {
    int64_t id;
    struct live_job *awake; /* one of these two is NULL */
    struct parcel *asleep;
    TAILQ_ENTRY(slot) link; /* in its strand, or in `ended` */
    int64_t retired_ms;     /* when it joined `ended`, or 0 */
    struct namesakes *namesakes;
    uint32_t namesake_index;
    uint32_t token_hash;
    /* While it is queued: */
    struct strand *strand;
    int64_t eligible_ms;
    int64_t seen_in;    /* the number of the last walk that passed over it */
    enum reason reason; /* the one that it was given then */
};

TAILQ_HEAD(slot_chain, slot);

struct live_array {
    struct live_job *leader;                 /* it has the array's id, and owns this */
    TAILQ_HEAD(job_chain, live_job) records; /* in order of id */
    int64_t pending;                         /* how many of those are */
    int64_t active;                          /* and how many hold grants */
    struct ints task_dependents;             /* jobs that may be waiting for single tasks */
    bool has_told_start;                     /* the leader's dependents know that none is pending */
};

struct live_job {
    struct job job;
    struct slot *slot; /* NULL if the job is only being tried out */
    struct shape shape;
    VEC(const struct live_partition *) partitions; /* those of its own that still exist */
    struct step_list steps;                        /* those that have not ended */
    struct live_nodes nodes;                       /* one for each grant, while it holds them */
    struct live_array *array;                      /* or NULL */
    struct ints dependents;                        /* jobs that may be waiting for it */
    struct live_ledger *ledger;                    /* until it has ended */
    int64_t counted;                               /* as so many submitted jobs there */
    struct tallies charged;                        /* and these, while it holds grants */
    struct hindrance hindrance;                    /* as a node last told it, if it has a text */
    struct job_class *class;                       /* while it is queued */
    int64_t planned_in; /* the number of the plan that its forecast is from */
    int64_t alarm_ms;   /* the latest that was set */
    TAILQ_ENTRY(live_job) array_link;
    TAILQ_ENTRY(live_job) drowsy_link;
    bool is_drowsy;
};

/* A node's place in one of its partitions. */
struct seat {
    struct vacancies *row;
    size_t index;
};

struct live_node {
    struct node node;          /* until it has caught up, its inventory is what the files expect */
    struct node_config config; /* only the name, if no file names it */
    struct node_verdict verdict;
    bool connected;
    int64_t silent_ms;           /* since when it is not */
    VEC(struct step_key) strays; /* steps that it runs and should not, until they are gone */
    bool given_up;               /* for so long that its steps are taken as lost */
    struct job_list arrears;     /* jobs whose Epilog it has yet to run */
    struct live_jobs jobs;
    struct pool whole;  /* all that it has */
    struct pool usable; /* less what is faulty or drained */
    struct pool used;
    struct pool spare; /* what is usable and not used */
    bool counts_memory;
    VEC(struct seat) seats;
    /* The scheduler's: */
    struct pool reach; /* what the job in hand may choose from, where that is none of the above */
    int64_t harm;      /* that preempting there would do */
    struct timeline timeline;
    struct timeline unclaimed; /* the same with no regard to running jobs */
    uint64_t timeline_ends; /* a hash of its jobs' ends while those are all that it shows, or 0 */
    int64_t timeline_in;    /* the number of the plan that it is for */
    int64_t claimed_in;     /* and of the last that set something aside here */
};

struct live_partition {
    const struct partition *config;
    struct live_nodes nodes;    /* lightest first */
    struct vacancies vacancies; /* what each has spare; empty unless the core `knows_room` */
    int64_t waited_in; /* the number of the last walk in which a job waited for its nodes */
};

/* A line of gres.conf that is for this node. */
struct mention {
    const char *node;
    int64_t line;
};

/* Both are the member's own. */
struct member_key {
    const char *key;
    const char *name;
};

struct alarm {
    int64_t due_ms;
    int64_t job_id;
};

struct waiter {
    struct slot *slot;
    int64_t tasks; /* how many starts to plan for it */
};

/* See queue.c. */
struct queue {
    LIST_HEAD(, strand) strands;
    int64_t strand_count;
    struct map classes;
    /* The walk's progress: */
    VEC(struct strand *) ahead;  /* a heap of those that have a cursor, by that job's place */
    LIST_HEAD(, strand) entered; /* those whose cursor has moved on */
    VEC(struct slot *) passed;   /* in order; valid only until the walk is stale */
};

struct walk {
    int64_t number;
    size_t refused_classes;
    int64_t work;               /* the nodes that have been tried in this slice */
    int64_t planning;           /* the work that its plan has taken */
    int64_t extra_work;         /* that each of its slices may do */
    VEC(struct waiter) waiting; /* for resources; in the queue's order */
    int64_t firsts;             /* how many of those are the first of their class */
    int64_t repeats;            /* and how many other jobs and tasks they stand for */
    size_t
        preempting; /* the first so many have to be planned, since the last of them may preempt */
    bool was_paused;
    bool needs_another; /* once it is over */
};

struct plan_progress {
    int64_t number;
    int64_t made_ms;
    int64_t first_ms; /* its earliest start, or 0 */
    size_t jobs;      /* of the walk's waiting ones, those that have been planned */
    int64_t tasks;    /* and of the next */
};

struct core {
    struct config config;
    VEC(struct mention) mentions; /* in order of node */
    int64_t generation;           /* of the nodes' setups */
    int64_t owner_uid; /* who started the cluster: an admin, and unless root, its only user */
    int64_t last_job_id;
    int64_t restored_ms;     /* when the state was last put back from a backup, or 0 */
    bool is_halted;          /* see halt.h */
    int64_t forgot_ms;       /* when jobs were last forgotten */
    int64_t health_check_ms; /* when the next is due */
    struct roster *roster;
    struct live_nodes nodes;    /* in order of name */
    struct live_nodes by_spool; /* those that have a `spool_id`, in order of that */
    int64_t silence_due_ms;     /* when the silent ones next have to be looked at, or 0 */
    VEC(struct live_partition) partitions;
    bool knows_room;
    struct tallies totals; /* of all nodes; empty until it is needed */
    struct queue queue;
    struct slot_chain ended; /* in the order in which they will be forgotten */
    int64_t queued;
    struct walk walk;
    bool walk_is_stale; /* something changed that the jobs before its cursor should see */
    struct plan_progress plan;
    struct book book;
    VEC(struct live_ledger *) ledgers; /* in order of key */
    struct share_tree shares;
    int64_t ranked_ms;     /* when those last were */
    bool has_minutes;      /* the book has a GrpTRESMins */
    int64_t limits_due_ms; /* when that is next checked */
    struct reservation_list reservations;
    int64_t reservations_due_ms; /* when one next starts or ends; 0 if that is not known */
    struct ints to_review;       /* jobs whose dependencies or alarms have to be looked at */
    size_t reviewed;             /* how many of those have been */
    VEC(struct alarm) alarms;    /* a heap */
    struct map namesakes;
    bool keeps_namesakes;
    struct registry registry;
    VEC(struct member_key) keys; /* in order of key */
    struct job_counts counts;    /* of events */
    struct changes changes;
    struct effects effects;
};

/* Of two times, where 0 is never. */
static inline int64_t sooner(int64_t a_ms, int64_t b_ms)
{
    return a_ms && b_ms ? MIN(a_ms, b_ms) : a_ms ?: b_ms;
}

/* The id by which others name it, and by which it is older or younger than they are. */
static inline int64_t job_family_id(const struct job *job)
{
    return job->array.id ?: job->id;
}

/* core.c */
/* Takes a job whose id is above all others. */
struct live_job *core_add_job(struct core *core, struct job job);
struct live_job *core_find_job(const struct core *core, int64_t id, struct error *err);
/* Also checks that the caller is the job's owner or an admin. */
struct live_job *core_find_own_job(const struct core *core, struct caller caller, int64_t id,
                                   struct error *err);
void core_save_job(struct core *core, const struct live_job *job);
void core_save_step(struct core *core, const struct step *step);
void core_save_node(struct core *core, const struct live_node *node);
/* A line for the controller's log. */
void core_note(struct core *core, const char *format, ...) PRINTF_LIKE(2, 3);
void live_job_find_partitions(const struct core *core, struct live_job *job);
/* Sets its shape and partitions, which follow from its spec. */
void live_job_work_out(const struct core *core, struct live_job *job);
void live_job_free(struct live_job *job);
/* Those that hold grants, in order of id. */
struct live_jobs core_started_jobs(const struct core *core);
void live_jobs_done(struct live_jobs *jobs);

/* roster.c */
struct roster *roster_new(void);
void roster_free(struct roster *roster);
/* Gives a slot to a job whose id is above all others. */
void roster_add(struct core *core, struct live_job *job);
/* Frees the slot and its job. */
void roster_remove(struct core *core, struct slot *slot);
size_t roster_count(const struct core *core);
uint32_t roster_hash_token(const char *token);
struct slot *roster_find(const struct core *core, int64_t id);
/* Where roster_next() will give the first job whose id is at least `id`. */
size_t roster_place(const struct core *core, int64_t id);
/* NULL after the last. */
struct slot *roster_next(const struct core *core, size_t *place);
#define roster_each(item, core)                          \
    for (size_t place_ = 0, once_ = 1; once_; once_ = 0) \
        for (struct slot * item; (item = roster_next(core, &place_));)
struct live_job *roster_wake(const struct core *core, struct slot *slot);
/* A look that does not wake it. It may be in `view`, and then has no slot, shape or partitions. */
const struct live_job *roster_peek(const struct slot *slot, struct live_job *view);
/* After its state has changed, so that it may be able to sleep. */
void roster_touch(const struct core *core, struct live_job *job);
/* Puts it to sleep now, if it can be. */
void roster_rest(struct core *core, struct live_job *job);
/* Puts a slice of those that have been awake longest to sleep. Returns whether there are more. */
bool roster_tick(struct core *core);

/* namesakes.c */
/* After a job has been added or renamed, or its state has changed. */
void namesakes_update(struct core *core, const struct live_job *job);
/* Whether a pending job has a namesake that is older or has started. */
bool namesakes_are_ahead(struct core *core, const struct live_job *job);
void namesakes_free(struct core *core);

/* configure.c */
/* Brings nodes, partitions and the queue into line with `config`. */
void configure_all(struct core *core, int64_t now_ms);
/* Every node has to be sent its setup again. */
void core_new_generation(struct core *core, int64_t now_ms);
/* Makes a node's inventory what its configuration expects, until the node itself says otherwise. */
void configure_expected(struct core *core, struct live_node *node);
/* Gives a node that no file names the features and weight that its agent was started with. */
void configure_own_line(struct live_node *node);

/* setups.c */
/* After `config` has been replaced. */
void setups_index(struct core *core);

/* partitions.c */
/* After nodes have come or gone, or their weights have changed; the second, for only one. */
void partitions_list_nodes(struct core *core);
void partitions_seat_node(struct core *core, struct live_node *node);
/* Fills their `vacancies`, which the next then keeps true whenever a node's `spare` changes. */
void partitions_find_room(struct core *core);
void partitions_note_room(const struct live_node *node);
void partitions_free(struct core *core);
const struct live_partition *partition_find(const struct core *core, const char *name);
/* The first of a spec's, or NULL. */
const struct live_partition *partition_first(const struct core *core, const struct job_spec *spec);

/* counts.c */
void counts_note_end(struct core *core, const struct job *job);

/* members.c */
/* After `registry` has been replaced. */
void members_index(struct core *core);
/* Gives a host the name of the node whose NodeHostname it has become. */
void members_follow_names(struct core *core);

/* nodes.c */
/* The place in `nodes` of the first whose name is not before `name`. */
size_t node_place(const struct core *core, const char *name);
struct live_node *node_find(const struct core *core, const char *name);
/* Finds or adds. */
struct live_node *node_named(struct core *core, const char *name, int64_t now_ms);
void node_drop(struct core *core, struct live_node *node);
struct live_node *node_of_spool(const struct core *core, const char *spool_id);
/* Call the first before a node's `spool_id` changes, and the second after. */
void node_unfile_spool(struct core *core, const struct live_node *node);
void node_file_spool(struct core *core, struct live_node *node);
/* After its inventory, configuration or verdict has changed. */
void node_recount(struct core *core, struct live_node *node);
bool node_is_taken_whole(const struct core *core, const struct partition *partition,
                         const struct demand *demand);
struct site node_site(const struct core *core, const struct live_node *node,
                      const struct partition *partition, const struct demand *demand);
/* Its features, temporary disk and shape are what the demand asks for. */
bool node_suits(const struct live_node *node, const struct demand *demand);
bool node_is_ready(const struct core *core, const struct live_node *node);
bool node_takes_jobs(const struct core *core, const struct live_node *node);
/* After a job of its has been suspended or resumed. */
void node_recount_use(struct live_node *node);
const struct grant *node_grant(const struct live_node *node, const struct live_job *job);
/* Adds to a pool of the node's what a grant keeps from other jobs. */
void node_add_grant(const struct live_node *node, struct pool *pool, const struct grant *grant);
/* Why it takes no jobs, or NULL. */
const char *node_down_reason(const struct live_node *node);
void node_add_job(struct live_node *node, struct live_job *job);
void node_remove_job(struct live_node *node, struct live_job *job);
void live_node_free(struct live_node *node);

/* arrears.c */
bool arrears_have(const struct live_node *node, const struct step_key *key);
void arrears_add(struct core *core, struct live_node *node, const struct job *job);
/* Launches them all, unless strays are still in the way. */
void arrears_collect(struct core *core, const struct live_node *node);
/* Takes the end of any step, and acts if it was one of them. */
void arrears_settle(struct core *core, struct live_node *node, const struct step_key *key,
                    const struct step_end *end, int64_t now_ms);

/* verdicts.c */
/* Drains the node if the way that a step ended calls for it. */
void verdict_on_step_end(struct core *core, struct live_node *node, const struct step_key *key,
                         const struct step_end *end, int64_t now_ms);
/* NODE_DRAIN or NODE_DOWN. Running jobs are not touched. */
void verdict_close(struct core *core, struct live_node *node, enum node_change change,
                   const char *reason, int64_t uid, int64_t now_ms);
/* Applies ReturnToService to a node that registers. */
void verdict_on_return(struct core *core, struct live_node *node, bool new_agent, bool rebooted,
                       int64_t now_ms);
/* Gives up each node that has been silent for SlurmdTimeout, and its jobs. Returns when the next
 * will have been, or 0. */
int64_t verdicts_tick(struct core *core, int64_t now_ms);

/* queue.c */
void queue_add(struct core *core, struct live_job *job, int64_t now_ms);
/* If it is there. */
void queue_remove(struct core *core, struct live_job *job);
/* Adds it unrated, for queue_rebuild() to put in its place. */
void queue_restore(struct core *core, struct live_job *job);
/* After the configuration or the book has changed. */
void queue_rebuild(struct core *core, int64_t now_ms);
/* After a queued record of an array has lost tasks. */
void queue_note_split(struct core *core, const struct live_job *job);
/* Brings a queued job's priority, reason and forecast up to date, before it is shown. */
void queue_show(const struct core *core, struct live_job *job);
/* The same for a copy that borrows all that it points to. */
void queue_show_copy(const struct core *core, const struct slot *slot, struct live_job *copy);
void queue_free(struct core *core);

/* ledgers.c */
/* After a job has been added, split, changed, ended or requeued. */
void ledger_count_submitted(struct core *core, struct live_job *job);
/* The same after the book or the partitions have changed, for a job that may be asleep. */
void ledger_recount(struct core *core, struct slot *slot);
/* Charges for its grants from now on, or with ledger_resume() as before a restart. */
void ledger_start(struct core *core, struct live_job *job, int64_t now_ms);
void ledger_resume(struct core *core, struct live_job *job);
void ledger_stop(struct core *core, struct live_job *job, int64_t now_ms);

/* Each does what time has made due, and returns when more will be, or 0. */
int64_t limits_tick(struct core *core, int64_t now_ms);
int64_t priority_tick(struct core *core, int64_t now_ms);
int64_t reservations_tick(struct core *core, int64_t now_ms);

/* admit.c */
/* Why a partition would not start a job, whatever is free; REASON_NONE if it would. */
enum reason admit_obstacle(const struct partition *partition, const struct job_spec *spec,
                           const struct shape *shape);
/*
 * Checks a spec against the configuration and the nodes, and completes it. With no `caller`, access
 * to its partitions is not checked.
 */
int admit_job(struct core *core, int64_t uid, const struct caller *caller, struct job_spec *spec,
              struct error *err);
/* For a job that has been admitted once: its spec is to change, or it has ended and is to run
 * again. */
int admit_again(struct core *core, const struct caller *caller, const struct live_job *job,
                struct job_spec *spec, struct error *err);
/* Whether the partition is for the spec's account and QOS. */
int admit_labels(const struct book *book, const struct partition *partition,
                 const struct job_spec *spec, struct error *err);
/* The last moment at which it can start and meet its deadline, or 0 if it has none. */
int64_t admit_last_start_ms(const struct job_spec *spec);
/* The sizes and ranges of a spec's own members. */
int admit_check_spec(const struct job_spec *spec, struct error *err);

/* arrays.c */
/* For a record that has just been added. */
void array_join(struct core *core, struct live_job *job);
/* For one that is about to be forgotten. */
void array_leave(struct live_job *job);
/* Call with -1 before a record's state changes, and with 1 after. */
void array_count(struct live_job *job, int change);
bool array_is_over(const struct live_array *array);
bool array_is_at_limit(const struct live_array *array);
/* The record that has this task, or NULL. */
struct live_job *array_find_task(const struct live_array *array, int64_t task);
/*
 * Gives a record for those of the job's tasks that are `wanted` and no others, or NULL if there are
 * none. A new one is not queued until it is reviewed.
 */
struct live_job *array_split(struct core *core, struct live_job *job, const struct spans *wanted);

/* targets.c */
typedef int target_fn(struct core *core, struct caller caller, struct live_job *job,
                      const void *request, int64_t now_ms, struct error *err);
/* Refuses another user's job in the words that Slurm has for a hold or an update. */
int targets_check_owner(const struct core *core, struct caller caller, const struct job_ref *ref,
                        struct error *err);
/* Acts on each of the caller's records that `ref` names. Fails only if that works for none. */
int targets_each(struct core *core, struct caller caller, const struct job_ref *ref, target_fn *act,
                 const void *request, int64_t now_ms, struct error *err);

/* dependencies.c */
/* Reads what a job, which may have no id yet, is to wait for. */
int dependencies_admit(const struct core *core, const struct job *job, const char *text,
                       struct dependencies *dependencies, struct error *err);
/* Has the job reviewed whenever something that it waits for happens. */
void dependencies_watch(struct core *core, struct live_job *job);
/* Strikes out what is met. Gives REASON_NONE, REASON_DEPENDENCY or REASON_DEPENDENCY_NEVER. */
enum reason dependencies_review(struct core *core, struct live_job *job, int64_t now_ms);
/* False if it is sure that the job waits for no other. */
bool dependencies_may_hold(const struct slot *slot);
/* The job has started or ended. */
void dependencies_notify(struct core *core, struct live_job *job);

/* review.c */
/* Queues a pending job if it is ready, or takes it out if not; applies a running job's limit. */
void review_job(struct core *core, struct live_job *job, int64_t now_ms);
/* The same before anything more is scheduled, so that one end cannot start a deep recursion. */
void review_soon(struct core *core, const struct live_job *job);
void review_soon_id(struct core *core, int64_t id);
void review_at(struct core *core, struct live_job *job, int64_t due_ms);
/* Does a slice of the reviews that are due, and returns whether there are more. */
bool review_due(struct core *core, int64_t now_ms);

/* mail.c */
void mail_started(struct core *core, const struct live_job *job);
void mail_ended(struct core *core, const struct live_job *live);
void mail_send(struct core *core, const struct job *job, enum mail_event event);
/* Tells of a part of the time limit that has passed. Returns when the next will have, or 0. */
int64_t mail_time_passed(struct core *core, struct live_job *live, int64_t now_ms);

/* lifecycle.c */
/* It is running or suspended, and nothing has yet decided how it ends. */
bool job_is_unsettled(const struct job *job);
/* Takes the grants. */
void job_start(struct core *core, struct live_job *live, const struct live_partition *partition,
               struct grants grants, int64_t now_ms);
/* Ends a job that has not ended. `signal` is 0 or SIGKILL, as in struct step_signal. */
void job_cancel(struct core *core, struct live_job *live, int64_t by_uid, int64_t signal,
                int64_t now_ms);
/* Ends a job that is unsettled, or pending and past its deadline. */
void job_end(struct core *core, struct live_job *live, enum state outcome, int64_t now_ms);
/* Its grace time is over. */
void job_preempt(struct core *core, struct live_job *live, int64_t now_ms);
/* Has a job that has started, or even ended, run again. */
void job_requeue(struct core *core, struct live_job *live, bool hold, int64_t now_ms);
void job_suspend(struct core *core, struct live_job *live, bool suspend, int64_t now_ms);
/* Ends a job for a fault of a node's, to be requeued if it can be. */
void job_evict(struct core *core, struct live_job *live, const char *why, int64_t now_ms);
/* The same, unless it can do without that node. If the node is given up, so are its steps there. */
void job_lose_node(struct core *core, struct live_job *live, struct live_node *node,
                   const char *why, int64_t now_ms);
/* The step may be gone when this returns, and so may the job's others and its grants. */
void job_step_ended_on(struct core *core, struct live_job *live, struct step *step,
                       struct live_node *node, const struct step_end *end, int64_t now_ms);

/* timers.c */
void job_retire(struct core *core, struct live_job *job, int64_t now_ms);
/* If it has retired. */
void job_unretire(struct core *core, struct live_job *job);
void node_check_health(struct core *core, const struct live_node *node);

/* step_fit.c */
/* Whether the step could ever run in the job. */
int step_fit_check(const struct live_job *job, const struct step_spec *spec, struct error *err);
/* Starts those of the job's waiting steps for which its others leave enough. */
void step_fit_waiting(struct core *core, struct live_job *job, int64_t now_ms);

/* steps.c */
struct step *step_find(const struct live_job *job, int64_t step_id);
bool step_is_lead(const struct job *job, const struct step *step);
/* Its place in `live_on`, or -1 if it is not running on the node. */
int step_index_on(const struct step *step, const struct live_node *node);
/* Takes the grants. */
void step_start(struct core *core, struct live_job *job, struct step *step, struct grants grants,
                int64_t now_ms);
/* Starts the step of this id that no srun asks for: the lead step, the Prolog or the Epilog. */
void step_start_own(struct core *core, struct live_job *live, int64_t id, int64_t now_ms);
/* A copy that has only the outlines of other nodes' grants. */
struct job job_as_seen_on(const struct job *job, const char *node);
/* On one node, or with NULL on all. */
void step_launch(struct core *core, const struct job *job, const struct step *step,
                 const char *node);
/* On one node, and as no step of a live job's. */
void step_launch_epilog(struct core *core, const struct job *job, const char *node);
/* Sends it to each node that the step is running on. */
void step_signal_all(struct core *core, const struct step *step, struct step_signal signal);
void step_send(struct core *core, const char *node, struct step_signal signal);
/* Why a job's steps are being stopped. */
enum state job_stop_cause(const struct job *job);
/* What tells a step of this job to end. */
struct step_signal step_stop_signal(const struct job *job, const struct step *step, int64_t signal);
/* Tells the job's supervisors, on one node or with NULL on all, its limit and whether to run. */
void step_send_terms(struct core *core, const struct live_job *job, const char *node,
                     int64_t now_ms);
/* Tells a step that has started to end, or ends one that has not, which is then gone. */
void step_stop(struct core *core, struct live_job *job, struct step *step, int64_t signal,
               int64_t now_ms);
/* Saves its `live_on` and `end`, without a copy of all its grants for each node that ends. */
void step_save_progress(struct core *core, const struct step *step);
/* Its `end` is complete. */
void step_finish(struct core *core, struct live_job *job, struct step *step);
