/* The board: each GPU of each node, who has it and what it is doing. Nothing of it is stored. */
#pragma once

#include "base/error.h"
#include "model/gpu_use.h"

enum gpu_status {
    GPU_FREE,
    GPU_WHOLE,
    GPU_SHARED,
    GPU_WITHDRAWN, /* it takes no new job, but may still have one */
    GPU_STATUS_COUNT,
};

enum node_service {
    SERVICE_UP,
    SERVICE_DRAINED, /* or draining */
    SERVICE_DOWN,
    SERVICE_SILENT, /* it does not answer, and nothing has been decided about it */
    SERVICE_COUNT,
};

/* "free" and "up", and so on; NULL-terminated. */
extern const char *const gpu_status_names[];
extern const char *const node_service_names[];

/* A job on a GPU. One that PrivateData hides has only `parts`, and is not measured. */
struct holder {
    int64_t job_id;
    char *label; /* as squeue writes its id */
    char *name;
    int64_t uid;
    int64_t held_ms;   /* for how long it has run there without a pause */
    int64_t parts;     /* of GPU_PARTS; 0 if it has the GPU whole */
    int64_t share_mib; /* what those allow */
    bool is_measured;  /* the next three are known, but for a METER_UNKNOWN */
    int64_t util;
    int64_t used_mib;
    int64_t idle_ms;
};
RECORD(holder);

/* Its index is its place in its node's list. */
struct board_gpu {
    char *uuid;
    char *type;
    int64_t mem_mib;
    enum gpu_status status;
    char *problem; /* why it is withdrawn */
    VEC(struct holder) holders;
    bool is_measured; /* the next is known */
    struct gpu_meters meters;
};
RECORD(board_gpu);

struct board_node {
    char *name;
    enum node_service service;
    char *reason; /* why it takes no jobs, or NULL */
    bool responding;
    int64_t cpus;
    int64_t used_cpus;
    int64_t mem_mib;
    int64_t used_mem_mib;
    VEC(struct board_gpu) gpus;
};
RECORD(board_node);

struct board {
    char *cluster;
    bool hides_jobs;              /* other people's, from whoever asked */
    bool hides_usage;             /* likewise */
    int64_t idle_timeout_ms;      /* GpuIdleTimeout, or 0 */
    int64_t node_count;           /* of the whole cluster */
    VEC(struct board_node) nodes; /* in natural order of name */
};
RECORD(board);

struct board_query {
    char *from; /* the first node of the page; NULL for the first of all */
};
RECORD(board_query);

/* A board with some of the nodes, packed as base/projection.h does it. */
struct board_page {
    struct strv paths;
    char *packed;
    char *next; /* where the next page starts; NULL if this is the last */
};
RECORD(board_page);

struct board_page board_pack(const struct board *part, const char *next);
/* Adds a page's nodes to those that `board` has. */
int board_unpack(struct board *board, const struct board_page *page, struct error *err);

/* Gives a node's GPUs and their holders the figures that its agent has sent. */
void board_take_readings(struct board_node *node, const struct gpu_readings *readings);

/* GpuIdleTimeout, or five minutes if that is off. */
int64_t board_idle_after_ms(const struct board *board);
/* Whether the job has done nothing with the GPU for that long. */
bool board_is_idle(const struct board *board, const struct holder *holder);
