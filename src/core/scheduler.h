/*
 * The scheduler's parts: the queue, the walk along it, the plan of later starts, and preemption.
 *
 * What must stay true within one walk: resources only shrink. So once a job has been refused, so
 * has every later job of its class. Whatever could let a job start makes the walk stale.
 */
#pragma once

#include "core/accounts.h"

enum {
    WORK_PER_SLICE = 20000 /* in nodes tried, or jobs passed over */
};

/* Queued jobs that differ in nothing that decides whether they can start. */
struct job_class {
    struct map_key key;
    LIST_HEAD(, strand) strands; /* the one that grew last comes first */
    int64_t refused_in;          /* the number of the walk that the rest is about */
    enum reason reason;
    const char *limit;  /* with REASON_LIMIT, its code */
    bool waits_in_line; /* for resources, so that the jobs behind must not delay it */
    int64_t in_line;    /* how many of its jobs and tasks are among the walk's waiting ones */
    bool preempts; /* its next job may yet find room that way, so it does not count as refused */
    int64_t planned_in;  /* the number of the plan that the next is from */
    int64_t earliest_ms; /* the latest start that was planned for one */
};

/* What the queue is in order of. */
struct queue_place {
    int64_t rank;
    int64_t priority;
    int64_t family_id;
    int64_t task;
};

/* Jobs of one class and rating that became eligible in order of id, and so stay in that order. */
struct strand {
    struct job_class *class;
    struct rating rating;
    int64_t rank;
    struct slot_chain slots;
    struct slot *cursor;      /* the next that the walk will consider, or NULL */
    struct queue_place place; /* of that */
    size_t heap_index;
    bool is_entered;
    LIST_ENTRY(strand) link, class_link, entered_link;
};

/* A job against the nodes of one of its partitions, for a time. */
struct bid {
    const struct core *core;
    const struct live_partition *partition;
    const struct job_spec *spec;
    struct shape shape; /* within the partition's limits; what it points to is borrowed */
    int64_t uid;
    int64_t from_ms;
    int64_t until_ms;
    const struct tallies
        *gpus_barred; /* by type: more than this many would pass a limit. Or NULL */
    int64_t *work;    /* counts the nodes that are tried; or NULL */
};

enum outlook {
    OUTLOOK_NOW,        /* what is spare, and not planned for a job ahead */
    OUTLOOK_PLANNED,    /* what the plan leaves free */
    OUTLOOK_REACH,      /* what the caller has put in each node's `reach`, by least `harm` */
    OUTLOOK_UNRESERVED, /* all that works, on the nodes that reservations leave it */
    OUTLOOK_IN_TURN, /* all that works, within what the partition's other jobs leave of its limit */
    OUTLOOK_USABLE,  /* all that works */
    OUTLOOK_EVER,    /* all that there is */
};

/* allocate.c */
struct bid bid_of(const struct core *core, const struct live_job *job,
                  const struct live_partition *partition, int64_t from_ms);
/* For a time limit other than the job's own; 0 is none. */
void bid_set_time(struct bid *bid, int64_t from_ms, int64_t limit_min);
/* Replaces `offers` with the nodes that it could use, and chooses among them. */
struct shortfall bid_try(const struct bid *bid, enum outlook outlook, struct offers *offers);
/* The same choice, or false. It makes only those offers that can bear on it. */
bool bid_choose(const struct bid *bid, enum outlook outlook, struct offers *offers);
bool bid_fits(const struct bid *bid, enum outlook outlook);
/* What the chosen offers give. Nothing is taken from the nodes. */
struct grants bid_grants(const struct bid *bid, const struct offers *offers);

/* Takes out of a node's `reach` what `gpus_barred` does not allow. */
void bid_bar_gpus(const struct bid *bid, struct live_node *node);
/* Whether --exclusive=user keeps the two off one node. */
bool bid_shuns(const struct bid *bid, const struct job *other);

/* placement.c */
struct placement {
    struct bid bid; /* as it was narrowed */
    int64_t now_ms;
    struct offers offers;
    struct grants grants;
    struct tallies barred;
    struct overrun overrun; /* of the last grants that were tried */
};

/* Replaces `placement`, which must not be moved. False if there is no room within the job's limits.
 */
bool placement_find(struct core *core, const struct job *job, const struct bid *bid,
                    enum outlook outlook, int64_t now_ms, struct placement *placement);
struct grants placement_grants(struct placement *placement);
void placement_done(struct placement *placement);
/* The limit, if any, that would keep the job from starting even if the nodes were idle. */
struct overrun placement_overrun(struct core *core, const struct live_job *job,
                                 const struct bid *bid);

/* queue.c */
/* Where it is, or would be if it were queued with the priority that it has. */
struct queue_place queue_place_of_job(const struct core *core, const struct live_job *job);
struct queue_place queue_place_of(const struct core *core, const struct slot *slot);
int queue_compare(struct queue_place a, struct queue_place b);
/* After ratings have changed. */
void queue_sort(struct core *core);
/* The next job for the walk, or NULL. */
struct slot *queue_cursor(const struct core *core);
/* Moves on past that job, and with `and_its_like` past the later ones of its strand. */
void queue_pass(struct core *core, enum reason reason, bool and_its_like);
void queue_rewind(struct core *core);

/* Goes through some of the queue in order, apart from the walk. Nothing may change meanwhile. */
struct queue_reader {
    const struct core *core;
    VEC(struct queue_mark) marks;
};
void queue_reader_add(struct queue_reader *reader, const struct strand *strand);
/* NULL after the last. */
struct slot *queue_reader_next(struct queue_reader *reader);
void queue_reader_done(struct queue_reader *reader);

/* What would keep the job waiting even with the nodes idle, in any of its partitions. */
enum reason queue_obstacle(const struct core *core, const struct live_job *job, int64_t now_ms);
bool queue_may_use(const struct live_job *job, const struct live_partition *partition);

/* walk.c */
/* Goes on to the end of the queue. */
void walk_on(struct core *core, int64_t now_ms);

/* plan.c */
void plan_restart(struct core *core, int64_t now_ms);
/* When a running job is taken to end. */
int64_t plan_end_of(const struct core *core, const struct job *job);
/* What is set aside on the node at any time between those. */
struct pool plan_promised(const struct core *core, const struct live_node *node, int64_t from_ms,
                          int64_t until_ms);
/* Plans for the jobs ahead of this one and no others; with NULL, for all. False if that is more
 * work than a question may take. */
bool plan_up_to(struct core *core, const struct live_job *job, int64_t now_ms);
/* Whether a job ahead has yet to be given its start time. */
bool plan_is_behind(const struct core *core);
/* Gives the next of them one, or gets a slice nearer to that. Returns the work that it took, in
 * nodes tried. */
int64_t plan_next(struct core *core, int64_t now_ms);
/* Whether the plan has something set aside on the node. */
bool plan_claims(const struct core *core, const struct live_node *node);
struct vacancy plan_vacancy(const struct core *core, struct live_node *node, int64_t at_ms);
struct pool plan_window(const struct core *core, struct live_node *node, int64_t from_ms,
                        int64_t until_ms);
void plan_note_start(struct core *core, const struct live_job *job);
/* When it could start, behind all that is planned. */
struct forecast plan_forecast(struct core *core, const struct live_job *job, int64_t now_ms);

/* preempt.c */
/* Jobs of a higher rank are served first, and only they can preempt. */
int64_t preempt_rank(const struct core *core, const struct live_job *job);
/* Whether any job is on its nodes that it could preempt. */
bool preempt_is_possible(const struct core *core, const struct live_job *job, int64_t now_ms);
/* Gives notice to the fewest jobs whose end would let it start, after those ahead. False if none
 * do. */
bool preempt_for(struct core *core, const struct live_job *job, int64_t now_ms);

/* advice.c */
/* `start_ms` is the job's forecast, and the plan has to be of the jobs ahead of it. */
void advise(struct core *core, const struct live_job *job, int64_t start_ms, int64_t now_ms,
            struct strv *advice);

/* reservations.c */
int reservations_admit(const struct core *core, int64_t uid, const struct job_spec *spec,
                       struct error *err);
bool reservations_allow(const struct bid *bid, const struct live_node *node);
/* The other reservation that closes the node to the bid, or NULL. */
const struct node_reservation *reservations_in_the_way(const struct bid *bid,
                                                       const struct live_node *node);
const struct node_reservation *reservation_find(const struct core *core, const char *name);
/* Marks the node if it is reserved now. */
void reservations_show(const struct core *core, struct node_status *status, int64_t now_ms);
/* Adds each time after `from_ms` at which a reservation's next turn starts or ends. */
void reservations_add_times(const struct core *core, int64_t from_ms, struct ints *times);
