/*
 * A simulated agent. It has a real agent's connection, key and messages, but no machine: a script
 * that ends in `sleep N` takes N seconds on average, and every other step no time at all.
 */
#pragma once

#include "net/loop.h"
#include "net/uplink.h"

struct fleet {
    struct loop loop;
    void *context; /* ZeroMQ's */
    struct ticket token;
    int64_t born_ms;
    int64_t ready;    /* how many have had their hello answered */
    int64_t launches; /* ever */
    int64_t losses;   /* of a connection that was ready */
};

struct puppet *puppet_new(struct fleet *fleet, int64_t number, struct error *err);
/* After loop_done(). */
void puppet_free(struct puppet *puppet);
