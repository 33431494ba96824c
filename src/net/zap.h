/*
 * ZeroMQ's authentication protocol. It decides who may finish a handshake, and gives each of their
 * messages a User-Id: their public key, or ZAP_LOCAL. For hub.c.
 */
#pragma once

#include <uv.h>

#include "base/error.h"

/* The domain of a socket that only the daemons' user can reach, and its peers' User-Id. */
#define ZAP_LOCAL "local"

struct zap {
    bool (*admit)(void *owner, const char *key, const char *address);
    void *owner;
    void *socket;
    uv_poll_t poll;
};

/* Set `admit` and `owner` first. Call it before anything listens: without it ZeroMQ admits all. */
int zap_init(struct zap *zap, uv_loop_t *loop, void *context, struct error *err);
/* After loop_done(). */
void zap_done(struct zap *zap);
