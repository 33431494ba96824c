/*
 * The controller's decisions: (state, event, time) -> changes and effects.
 *
 * Nothing here does I/O or reads a clock. After each event the caller runs core_schedule(), commits
 * core_take_changes(), and only then carries out core_take_effects() and answers.
 */
#pragma once

#include "base/error.h"
#include "model/changes.h"
#include "model/gpu_use.h"
#include "model/node_page.h"
#include "model/request.h"
#include "model/standing.h"
#include "model/statistics.h"

struct core;

/* Who asks, as the kernel says. */
struct caller {
    int64_t uid;
    int64_t gid;
    struct ints groups; /* borrowed */
    char *host; /* borrowed: the joined host that says so, or NULL on the controller's own */
};

/* For keeping one: the copy owns its groups and host. */
struct caller caller_copy(struct caller caller);
void caller_done(struct caller *copy);

enum effect_kind {
    EFFECT_LAUNCH,      /* `step` of `job`, on `node` */
    EFFECT_SIGNAL,      /* `signal`, on `node` */
    EFFECT_ADJUST,      /* `terms`, on `node` */
    EFFECT_STEP_ENDED,  /* `step` */
    EFFECT_JOB_STARTED, /* `job`, which can now run steps */
    EFFECT_JOB_ENDED,   /* `job`; the one with an array's id, only when all of the array has */
    EFFECT_MAIL,        /* `event` of `job`, or of its whole array unless it has MAIL_ARRAY_TASKS */
    EFFECT_CHECK_HEALTH, /* on `node` */
    EFFECT_RESUME_GPU,   /* the one whose UUID is `text`, on `node` */
    EFFECT_NOTE,         /* `text`, for the log */
};

struct effect {
    enum effect_kind kind;
    char *node;
    struct job job;
    struct step step;
    struct step_signal signal;
    struct step_terms terms;
    enum mail_event event;
    char *text;
};

struct effects {
    VEC_OF(struct effect);
};

void effects_done(struct effects *effects);

/*
 * Takes the configuration, and what it needs of the snapshot. Nodes are silent until they say
 * hello.
 */
struct core *core_new(struct config *config, int64_t owner_uid, struct snapshot *snapshot,
                      int64_t now_ms);
/* Takes the configuration, in place of the one before. */
void core_configure(struct core *core, struct config *config, int64_t now_ms);
void core_free(struct core *core);

struct changes core_take_changes(struct core *core);
const struct changes *core_changes(const struct core *core);
struct effects core_take_effects(struct core *core);

/* Users' requests. They may take what they keep out of the request. */

int core_submit(struct core *core, struct caller caller, struct submission *submission,
                int64_t now_ms, int64_t *job_id, struct error *err);
int core_add_step(struct core *core, struct caller caller, const struct step_request *request,
                  int64_t now_ms, struct step_key *key, struct error *err);
int core_signal(struct core *core, struct caller caller, const struct signal_request *request,
                int64_t now_ms, struct error *err);
int core_order_job(struct core *core, struct caller caller, const struct job_order *order,
                   int64_t now_ms, struct error *err);
int core_update_job(struct core *core, struct caller caller, const struct job_update *update,
                    int64_t now_ms, struct error *err);
int core_finish_job(struct core *core, struct caller caller, const struct job_finish *finish,
                    int64_t now_ms, struct error *err);
/* When the job would start, if it were submitted. */
int core_test_submit(struct core *core, struct caller caller, struct submission *submission,
                     int64_t now_ms, struct forecast *forecast, struct error *err);
int core_put_book(struct core *core, struct caller caller, struct book *book, int64_t now_ms,
                  struct error *err);
int core_reset_usage(struct core *core, struct caller caller, const struct usage_reset *reset,
                     int64_t now_ms, struct error *err);
/* Leaves the reservation in the request as it was made, with its name and nodes. */
int core_change_reservation(struct core *core, struct caller caller,
                            struct reservation_request *request, int64_t now_ms, struct error *err);
int core_update_nodes(struct core *core, struct caller caller, const struct node_update *update,
                      int64_t now_ms, struct error *err);
void core_reset_job_counts(struct core *core);
int core_check_admin(const struct core *core, struct caller caller, struct error *err);
/* An admin is one too. */
int core_check_operator(const struct core *core, struct caller caller, struct error *err);
/* Whether PrivateData lets the caller see other people's. */
bool core_may_see(const struct core *core, struct caller caller, enum private_data what);

/* Nodes' news. `steps` are all that the node knows of, whether they run or have ended. */

int core_node_hello(struct core *core, struct node *description, const struct step_reports *steps,
                    int64_t now_ms, struct error *err);
void core_node_silent(struct core *core, const char *name, int64_t now_ms);
void core_step_ended(struct core *core, const char *name, const struct step_report *report,
                     int64_t now_ms);
/* Drains the node for want of room or descriptors; NULL undoes that, and no other drain. */
void core_node_shortage(struct core *core, const char *name, const char *cause, int64_t now_ms);
void core_step_hindered(struct core *core, const char *name, const struct hindrance *hindrance);
void core_gpu_news(struct core *core, const char *name, const struct gpu_news *news,
                   int64_t now_ms);

/* Starts jobs. Does a bounded amount of work, and returns whether there is more. */
bool core_schedule(struct core *core, int64_t now_ms);
/* Does what time has made due, such as forgetting old jobs. Returns when more will be, or 0. */
int64_t core_tick(struct core *core, int64_t now_ms);
/* Deletes the history of jobs that have been forgotten. */
void core_purge_history(struct core *core, const struct ints *ids);
/* Call before the first event that has the new time. */
void core_clock_jumped(struct core *core, int64_t by_ms);

/* Queries. A pointer holds until the next event. */

const struct config *core_config(const struct core *core);
/* When this changes, each node has to be sent its setup again. `name` may be its host's. */
int64_t core_generation(const struct core *core);
struct node_setup core_node_setup(const struct core *core, const char *name);
/* Whether every node that responds has said hello with that setup. */
bool core_nodes_are_current(const struct core *core);

const struct job *core_job(const struct core *core, int64_t id, struct error *err);
/* The same, if the caller is its owner or an admin. */
const struct job *core_own_job(const struct core *core, struct caller caller, int64_t id,
                               struct error *err);
/* It has ended, and if it has an array's id, so has the rest of that. */
bool core_job_is_over(const struct core *core, int64_t id);
/* A step that has not ended, or NULL. */
const struct step *core_step(const struct core *core, int64_t job_id, int64_t step_id);
struct packed_page core_list_jobs(const struct core *core, const struct job_query *query);
struct node_page core_list_nodes(const struct core *core, const struct node_query *query,
                                 int64_t now_ms);
/* It has no nodes. */
struct cluster_status core_cluster(const struct core *core, const struct cluster_query *query);
struct job_counts core_job_counts(const struct core *core);
struct book core_book(const struct core *core, struct caller caller);
struct reservation_list core_list_reservations(const struct core *core, struct caller caller);

/* Queries that bring the scheduler's view up to date first, and so may start jobs. */

/* Gives the first of the queued jobs their forecasts, until the next event. */
void core_forecast(struct core *core, int64_t now_ms);
struct standings core_standings(struct core *core, struct caller caller,
                                const struct standings_query *query, int64_t now_ms);
int core_explain(struct core *core, struct caller caller, const struct job_ref *ref, int64_t now_ms,
                 struct explanation *explanation, struct error *err);
