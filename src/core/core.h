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
};

enum effect_kind {
    EFFECT_LAUNCH,     /* `step` of `job`, on the job's node */
    EFFECT_SIGNAL,     /* `signal`, on `node` */
    EFFECT_STEP_ENDED, /* `step` */
    EFFECT_JOB_ENDED,  /* `job` */
};

struct effect {
    enum effect_kind kind;
    char *node;
    struct job job;
    struct step step;
    struct step_signal signal;
};

struct effects {
    VEC_OF(struct effect);
};

void effects_done(struct effects *effects);

/* Takes what it needs out of the snapshot. Every node is down until it says hello. */
struct core *core_new(const struct config *config, int64_t owner_uid, struct snapshot *snapshot,
                      int64_t now_ms);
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

/* Nodes' news. `steps` are all that the node knows of, whether they run or have ended. */

int core_node_hello(struct core *core, struct node *node, const struct step_reports *steps,
                    int64_t now_ms, struct error *err);
void core_node_silent(struct core *core, const char *name, int64_t now_ms);
void core_step_ended(struct core *core, const char *node, const struct step_report *report,
                     int64_t now_ms);

/* Starts jobs. Does a bounded amount of work, and returns whether there is more. */
bool core_schedule(struct core *core, int64_t now_ms);
/* Forgets jobs that ended long enough ago. Returns when to call again, or 0 if none is waiting. */
int64_t core_forget(struct core *core, int64_t now_ms);

/* Queries. A pointer holds until the next event. */

const struct job *core_job(const struct core *core, int64_t id, struct error *err);
/* A step that has not ended, or NULL. */
const struct step *core_step(const struct core *core, int64_t job_id, int64_t step_id);
struct job_page core_list_jobs(const struct core *core, const struct job_query *query);
struct cluster_status core_list_nodes(const struct core *core);
