/*
 * The controller's decisions: (state, event, time) -> changes and effects.
 *
 * Nothing here does I/O or reads a clock. After each event the caller runs core_schedule(), commits
 * core_take_changes(), and only then carries out core_take_effects() and answers.
 */
#pragma once

#include "base/error.h"
#include "model/changes.h"
#include "model/request.h"

struct core;

/* Who asks, as the kernel says. */
struct caller {
    int64_t uid;
    int64_t gid;
    struct ints groups; /* borrowed */
};

enum effect_kind {
    EFFECT_LAUNCH,       /* `step` of `job`, on the job's node */
    EFFECT_SIGNAL,       /* `signal`, on `node` */
    EFFECT_STEP_ENDED,   /* `step` */
    EFFECT_JOB_ENDED,    /* `job` */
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
bool core_has_changes(const struct core *core);
struct effects core_take_effects(struct core *core);

/* Users' requests. They may take what they keep out of the request. */

int core_submit(struct core *core, struct caller caller, struct submission *submission,
                int64_t now_ms, int64_t *job_id, struct error *err);
int core_add_step(struct core *core, struct caller caller, const struct step_request *request,
                  int64_t now_ms, struct step_key *key, struct error *err);
int core_signal(struct core *core, struct caller caller, const struct signal_request *request,
                int64_t now_ms, struct error *err);
int core_hold(struct core *core, struct caller caller, const struct hold_request *request,
              int64_t now_ms, struct error *err);
int core_update_nodes(struct core *core, struct caller caller, const struct node_update *update,
                      int64_t now_ms, struct error *err);
int core_check_admin(const struct core *core, struct caller caller, struct error *err);

/* Nodes' news. `steps` are all that the node knows of, whether they run or have ended. */

int core_node_hello(struct core *core, struct node *description, const struct step_reports *steps,
                    int64_t now_ms, struct error *err);
void core_node_silent(struct core *core, const char *name, int64_t now_ms);
void core_step_ended(struct core *core, const char *name, const struct step_report *report,
                     int64_t now_ms);

/* Starts jobs. Does a bounded amount of work, and returns whether there is more. */
bool core_schedule(struct core *core, int64_t now_ms);
/* Does what time has made due, such as forgetting old jobs. Returns when more will be, or 0. */
int64_t core_tick(struct core *core, int64_t now_ms);

/* Queries. A pointer holds until the next event. */

const struct config *core_config(const struct core *core);
/* When this changes, each node has to be sent its setup again. `name` may be its host's. */
int64_t core_generation(const struct core *core);
struct node_setup core_node_setup(const struct core *core, const char *name);
/* Whether every node that responds has said hello with that setup. */
bool core_nodes_are_current(const struct core *core);

const struct job *core_job(const struct core *core, int64_t id, struct error *err);
/* A step that has not ended, or NULL. */
const struct step *core_step(const struct core *core, int64_t job_id, int64_t step_id);
struct job_page core_list_jobs(const struct core *core, const struct job_query *query);
struct cluster_status core_list_nodes(const struct core *core);
