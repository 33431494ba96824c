/* Amounts of GPUs and other generic resources, summed by name and type. */
#pragma once

#include "model/node.h"

struct amount {
    char *name;
    char *type; /* or NULL */
    int64_t count;
    bool no_consume;
    struct bitmap sockets; /* that its devices are near */
    struct bitmap indexes; /* of its GPUs */
};

struct amounts {
    VEC_OF(struct amount);
};

/* What follows each count. */
enum amount_detail {
    DETAIL_NONE,
    DETAIL_SOCKETS, /* "(S:0-1)", where they are known */
    DETAIL_INDEXES, /* "(IDX:0,2)" or "(IDX:N/A)", for GPUs and their shares */
};

/* Gives the sum that the count went into. A count of 0 makes one too. */
struct amount *amounts_add(struct amounts *amounts, const char *name, const char *type,
                           int64_t count);
/* What jobs can have on the node. A kind of which they can have none is there with 0. */
void amounts_add_offered(struct amounts *amounts, const struct inventory *inventory);
/* What jobs do have. */
void amounts_add_used(struct amounts *amounts, const struct node_status *status);
/* The GPUs that an admin has drained. */
void amounts_add_drained(struct amounts *amounts, const struct node_status *status);
/* A grant knows its GPUs by UUID. Their indexes are those in `gpus`, which may be NULL. */
void amounts_add_granted(struct amounts *amounts, const struct grant *grant,
                         const struct gpu_list *gpus);

/* The sum over all the types of one name. */
int64_t amounts_total(const struct amounts *amounts, const char *name);
/* "gpu:a100:2(S:0),bandwidth:4G", or NULL if there are none. */
char *amounts_format(const struct amounts *amounts, enum amount_detail detail);
void amounts_done(struct amounts *amounts);
