/*
 * The documents of one kind that were made lately. One is made at a time, and serves every visitor
 * for a while, so that their number makes little difference to the controller.
 */
#pragma once

#include "client/pace.h"
#include "web/documents.h"
#include "web/reply.h"

struct document_kind {
    const char *path;
    document_fn *make;
    const char *type;
    int64_t life_ms;       /* at least; one that takes long to make is kept for longer */
    const char *parameter; /* or NULL. It is a number from 1 to the next */
    int64_t most;
};

struct shelf {
    pthread_mutex_t lock;
    struct pace pace;
    VEC(struct shelved) documents; /* the oldest is first */
};

enum MHD_Result shelf_serve(struct shelf *shelf, const struct document_kind *kind,
                            struct site *site, int64_t number, struct MHD_Connection *connection);
void shelf_done(struct shelf *shelf);
