/*
 * Every message between Berth's programs, written as {"type": NAME, "body": RECORD}. If the body
 * has a bulk field, a NUL and that field's text follow.
 */
#pragma once

#include "base/buf.h"
#include "base/error.h"
#include "model/board.h"
#include "proto/bodies.h"

enum {
    PROTOCOL_VERSION = 1,
    PARCEL_MAX_BYTES = MESSAGE_MAX_BYTES + (1 << 20), /* one that encloses another */
};

// clang-format off
#define MESSAGES(X) \
    /* type           body */ \
    X(OK,             nothing) \
    X(ERROR,          refusal)        /* may answer any request */ \
    /* Client to controller, with the answer to each */ \
    X(SUBMIT,         submission)     /* JOB */ \
    X(WAIT,           wait_request)   /* JOB, once it has ended, and the rest of its array */ \
    X(ADD_STEP,       step_request)   /* STEP */ \
    X(WAIT_STEP,      wait_request)   /* STEP, once it has ended */ \
    X(SIGNAL,         signal_request) /* OK */ \
    X(ORDER_JOB,      job_order)      /* OK */ \
    X(UPDATE_JOB,     job_update)     /* OK */ \
    X(FINISH_JOB,     job_finish)     /* OK */ \
    X(STAT_STEP,      step_key)       /* STEP_USAGE */ \
    X(SHOW_SCRIPT,    job_ref)        /* SCRIPT */ \
    X(TEST_SUBMIT,    submission)     /* FORECAST */ \
    X(EXPLAIN_JOB,    job_ref)        /* EXPLANATION */ \
    X(GET_STANDINGS,  standings_query) /* STANDINGS */ \
    X(GET_BOOK,       nothing)        /* BOOK */ \
    X(PUT_BOOK,       book)           /* OK */ \
    X(RESET_USAGE,    usage_reset)    /* OK */ \
    X(RESERVE,        reservation_request) /* RESERVATIONS, with the one that was made */ \
    X(GET_RESERVATIONS, nothing)      /* RESERVATIONS */ \
    X(LIST_JOBS,      job_query)      /* JOB_PAGE, of jobs that are live or ended lately */ \
    X(LIST_HISTORY,   job_query)      /* JOB_PAGE, of all jobs ever */ \
    X(LIST_NODES,     cluster_query)  /* CLUSTER */ \
    X(GET_BOARD,      board_query)    /* BOARD_PAGE */ \
    X(ANONYMOUS,      wrapping)       /* what the request in it would get, if no user had sent it */ \
    X(PAGE_NODES,     node_query)     /* NODE_PAGE */ \
    X(UPDATE_NODES,   node_update)    /* OK */ \
    X(RECONFIGURE,    nothing)        /* CONFIG, once the nodes have it */ \
    X(SHOW_CONFIG,    nothing)        /* CONFIG */ \
    X(DELETE_NODES,   name_list)      /* OK */ \
    X(MAKE_TOKEN,     token_request)  /* NOTICE, which is the token */ \
    X(LIST_REGISTRY,  nothing)        /* REGISTRY */ \
    X(REVOKE,         name_list)      /* OK */ \
    X(GET_STATISTICS, nothing)        /* STATISTICS */ \
    X(RESET_STATISTICS, nothing)      /* OK */ \
    X(STATISTICS,     statistics) \
    X(REGISTRY,       registry) \
    X(CONFIG,         config_report) \
    X(JOB,            job) \
    X(SCRIPT,         payload)        /* with nothing else */ \
    X(STEP,           step) \
    X(STEP_USAGE,     step_usage) \
    X(FORECAST,       forecast) \
    X(EXPLANATION,    explanation) \
    X(STANDINGS,      standings) \
    X(BOOK,           book) \
    X(RESERVATIONS,   reservation_list) \
    X(JOB_PAGE,       packed_page) \
    X(CLUSTER,        cluster_status) \
    X(NODE_PAGE,      node_page) \
    X(BOARD_PAGE,     board_page) \
    /* Agent to controller */ \
    X(ENROL,          join)           /* ENROLLED; on a connection made with a token's key */ \
    X(JOIN,           join)           /* FILES and SETUP, as does each new configuration */ \
    X(FORWARDED,      visitor)        /* FORWARDED_ANSWER; each encloses a client's message */ \
    X(VISITOR_LEFT,   visitor) \
    X(HELLO,          hello)          /* OK */ \
    X(STEP_ENDED,     step_report)    /* FORGET_STEP */ \
    X(NODE_USAGE,     node_usage)     /* from a supervisor */ \
    X(HINDRANCE,      hindrance)      /* likewise */ \
    X(SHORTAGE,       notice)         /* with no text when it has passed */ \
    X(GPU_NEWS,       gpu_news) \
    X(GPU_READINGS,   gpu_readings) \
    /* Controller to agent. SIGNAL_STEP goes on to the supervisor, and srun sends it too. */ \
    X(ENROLLED,       member) \
    X(FILES,          host_files) \
    X(FORWARDED_ANSWER, visitor) \
    X(SETUP,          node_setup) \
    X(RESUME_GPU,     granted_gpu) \
    X(CHECK_HEALTH,   nothing) \
    X(READ_GPUS,      nothing)        /* GPU_READINGS */ \
    X(LAUNCH,         launch) \
    X(SIGNAL_STEP,    step_signal) \
    X(ADJUST_STEP,    step_terms)     /* goes on to the supervisor too */ \
    X(MEASURE_STEP,   step_key)       /* likewise; NODE_USAGE */ \
    X(FORGET_STEP,    step_key) \
    /* Probe to whoever started it, in this order */ \
    X(MACHINE,        machine) \
    X(GPU_SURVEY,     gpu_survey) \
    X(GPU_SAMPLES,    gpu_samples)    /* with --sample; they go on to supervisors */ \
    /* About a step's GPUs */ \
    X(GPU_TENANT,     gpu_tenant)     /* supervisor to agent; GPU_SAMPLES */ \
    X(GPU_EXCESS,     gpu_excess)     /* agent to supervisor */ \
    X(ADJUST_GPU,     gpu_adjustment) /* supervisor to probe; NOTICE */ \
    /* Supervisor to srun, and srun's answer to the first. A relay passes them on. */ \
    X(STEP_READY,     step_ready)     /* RUN */ \
    X(RUN,            run_request)    /* OK, after which each task's descriptors are passed */ \
    X(TASK_ENDED,     task_report) \
    X(NOTICE,         notice) \
    X(STEP_DONE,      step_end) \
    /* To a relay, from whoever started it */ \
    X(RELAY,          relay_order) \
    /* Between srun and its relays */ \
    X(RELAYED,        nothing)        /* opens the call; the node's three streams are passed next */ \
    X(RESIZE,         terminal_size) \
    X(BARRIER,        barrier)        /* BARRIER */ \
    X(FETCH,          fetch)          /* FETCHED */ \
    X(FETCHED,        fetch) \
    X(ABORT,          nothing)        /* an MPI rank wants the whole step killed */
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
const char *message_name(enum message_type type);
/* Appends the message's text to `out`. `body` may be NULL for an empty one. */
void message_encode(struct buf *out, enum message_type type, const void *body);
/* Fails with ENOSYS for a type that this version does not know. */
int message_decode(struct message *message, const char *text, size_t length, struct error *err);
/*
 * The same for a stranger's, which is held to the bounds on a message. If there is a `wanted`, the
 * body of any other type is not read, and is NULL.
 */
int message_decode_foreign(bool (*wanted)(enum message_type type), struct message *message,
                           const char *text, size_t length, struct error *err);
/* A message with a copy of `body`, or with its contents, which leaves it zeroed. */
struct message message_copy(enum message_type type, const void *body);
struct message message_take(enum message_type type, void *body);
void message_done(struct message *message);

/* Another message's text, which travels unread after a zero byte, so that nothing of it is lost. */
struct enclosure {
    const char *text;
    size_t length;
};

/* message_encode() for one with an enclosure. */
void message_enclose(struct buf *out, enum message_type type, const void *body, const char *text,
                     size_t length);
/* Cuts the enclosure, which may be empty, off a message's `length`. */
struct enclosure message_split(const char *text, size_t *length);
