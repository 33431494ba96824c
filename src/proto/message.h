/* Every message between Berth's programs, written as {"type": NAME, "body": RECORD}. */
#pragma once

#include "base/buf.h"
#include "base/error.h"
#include "proto/bodies.h"

enum {
    PROTOCOL_VERSION = 1,
    MESSAGE_MAX_BYTES = 64 << 20,
};

// clang-format off
#define MESSAGES(X) \
    /* type           body */ \
    X(OK,             nothing) \
    X(ERROR,          refusal)        /* may answer any request */ \
    /* Client to controller, with the answer to each */ \
    X(SUBMIT,         submission)     /* JOB */ \
    X(WAIT,           wait_request)   /* JOB, once it has ended */ \
    X(ADD_STEP,       step_request)   /* STEP */ \
    X(WAIT_STEP,      wait_request)   /* STEP, once it has ended */ \
    X(SIGNAL,         signal_request) /* OK */ \
    X(HOLD,           hold_request)   /* OK */ \
    X(LIST_JOBS,      job_query)      /* JOB_PAGE, of jobs that are live or ended lately */ \
    X(LIST_HISTORY,   job_query)      /* JOB_PAGE, of all jobs ever */ \
    X(LIST_NODES,     nothing)        /* CLUSTER */ \
    X(UPDATE_NODES,   node_update)    /* OK */ \
    X(RECONFIGURE,    nothing)        /* CONFIG, once the nodes have it */ \
    X(SHOW_CONFIG,    nothing)        /* CONFIG */ \
    X(CONFIG,         config_report) \
    X(JOB,            job) \
    X(STEP,           step) \
    X(JOB_PAGE,       job_page) \
    X(CLUSTER,        cluster_status) \
    /* Agent to controller */ \
    X(JOIN,           join)           /* SETUP, as does each new configuration */ \
    X(HELLO,          hello)          /* OK */ \
    X(STEP_ENDED,     step_report)    /* FORGET_STEP */ \
    /* Controller to agent. SIGNAL_STEP goes on to the supervisor, and srun sends it too. */ \
    X(SETUP,          node_setup) \
    X(RESUME_GPU,     granted_gpu) \
    X(CHECK_HEALTH,   nothing) \
    X(LAUNCH,         launch) \
    X(SIGNAL_STEP,    step_signal) \
    X(FORGET_STEP,    step_key) \
    /* Probe to whoever started it, in this order */ \
    X(MACHINE,        machine) \
    X(GPU_SURVEY,     gpu_survey) \
    /* Supervisor to srun, and srun's answer to the first */ \
    X(STEP_READY,     step_ready)     /* RUN */ \
    X(RUN,            run_request)    /* OK, after which srun passes each task's descriptors */ \
    X(TASK_ENDED,     task_report) \
    X(NOTICE,         notice) \
    X(STEP_DONE,      step_end)
// clang-format on

#define MESSAGE_ENUM(type, body) MSG_##type,
enum message_type {
    MESSAGES(MESSAGE_ENUM) MSG_COUNT
};

struct message {
    enum message_type type;
    void *body; /* the record that the table gives for the type */
};

const struct schema *message_schema(enum message_type type);
/* Appends the message's text to `out`. `body` may be NULL for an empty one. */
void message_encode(struct buf *out, enum message_type type, const void *body);
/* Fails with ENOSYS for a type that this version does not know. */
int message_decode(struct message *message, const char *text, size_t length, struct error *err);
/* A message with a copy of `body`, or with its contents, which leaves it zeroed. */
struct message message_copy(enum message_type type, const void *body);
struct message message_take(enum message_type type, void *body);
void message_done(struct message *message);
