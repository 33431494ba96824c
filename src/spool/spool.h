/*
 * The spool: what the agent and its supervisors share, and all that either needs after a crash.
 *
 *   format.json            the spool's version and id
 *   leases                 empty; supervisors lock it for MPS daemons and GPUs' clocks
 *   spare-N/               an ended step's directory, blanked; the agent renames it for another
 *   JOB.ATTEMPT.STEP/      from a step's launch until the controller has committed its end
 *     plan.json            all that its supervisor needs
 *     control.sock         connectable for as long as its supervisor lives
 *     started              made before anything runs, so that nothing runs twice
 *     slurm_script         a batch script, which only the job's user can read
 *     end.json             the exit record
 *     *.json.blank         what either record is written in, before it gets its name
 *
 * Steps' files are not synced. Within one boot they are exact; after a reboot the controller takes
 * every step that has no readable exit record as lost.
 */
#pragma once

#include "os/fence.h"
#include "proto/bodies.h"

/* One of a step's CPUs. */
struct planned_cpu {
    int64_t id;     /* in the node's topology order */
    int64_t number; /* the kernel's */
    int64_t core;
    int64_t socket;
};
RECORD(planned_cpu);

struct planned_gpu {
    int64_t index; /* on the node; -1 if a reload has left it out */
    int64_t id;    /* in --gpu-bind's lists */
    char *type;
    struct bitmap cpus; /* the ids of those near it */
    struct strv names;  /* "NAME=VALUE" for each variable that lists it */
    char *uuid;
    char *pci;
    bool is_nvidia;
    bool limits_memory; /* as in struct gpu */
};
RECORD(planned_gpu);

/* A launch in this machine's terms. */
struct plan {
    struct launch launch;
    struct settings settings;
    char *boot_id;
    char *conf;               /* for SLURM_CONF */
    struct cgroup job_cgroup; /* the step's is named after it */
    struct fence fence;
    struct memory_limit job_memory;
    struct memory_limit step_memory;
    struct bitmap job_cpus; /* by the kernel's numbers */
    struct bitmap step_cpus;
    struct bitmap job_gpus;       /* by index on the node */
    VEC(struct planned_cpu) cpus; /* the step's, for binding its tasks */
    VEC(struct planned_gpu) gpus;
    struct strv gpu_variables; /* "NAME=VALUE" to set, or "NAME" to remove */
};
RECORD(plan);

/* Creates or migrates the spool, and gives the id that it got when it was created. */
int spool_open(const char *spool, char **id, struct error *err);

char *spool_step_dir(const char *spool, const struct step_key *key);
/* False if `name` is not that of a step's directory. */
bool spool_parse_name(const char *name, struct step_key *key);

/* The rest take a step's directory. */

char *spool_control_socket(const char *dir);
/* Scripts look for this name in $0, to tell that they run as a job. */
char *spool_script(const char *dir);
/* The one that all steps share. */
char *spool_leases(const char *dir);

/* Leaves only empty blanks, so that the directory can serve another step. */
int spool_blank_step(const char *dir, struct error *err);

int spool_write_plan(const char *dir, const struct plan *plan, struct error *err);
int spool_read_plan(const char *dir, struct plan *plan, struct error *err);

/* Fails with EEXIST if the step has been started before. */
int spool_mark_started(const char *dir, struct error *err);
bool spool_has_started(const char *dir);

/* Whether that is why a write failed with this code. */
bool spool_is_full(int code);
/* For a step that could not start through no fault of its job's. Takes the error's text. */
struct step_end spool_node_failure(struct error *err);

int spool_write_end(const char *dir, const struct step_end *end, struct error *err);
int spool_read_end(const char *dir, struct step_end *end, struct error *err);
