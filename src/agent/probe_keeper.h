/* Keeps a probe running: one that dies or falls silent is replaced, and is never waited for. */
#pragma once

#include "agent/probe_link.h"

struct keeper_handlers {
    void (*message)(void *owner, struct message *message);
    /* `why` completes "the probe ...". Another follows in due course. */
    void (*lost)(void *owner, const char *why);
};

/* Starts with only its first three members set. */
struct probe_keeper {
    uv_loop_t *loop;
    const struct keeper_handlers *handlers;
    void *owner;

    enum autodetect mode;
    struct probe_link *probe;        /* or NULL, between two */
    VEC(struct probe_link *) killed; /* and not known to have gone */
    bool has_answered;
    int age_s; /* of the probe, or of the pause */
    int silent_s;
    int losses; /* since one last ran for long */
};

/* Replaces the probe at once. On failure nothing has changed. */
int probe_keeper_start(struct probe_keeper *keeper, enum autodetect mode, struct error *err);
/* Call it each second. It counts calls, so an agent that was held up does not blame its probe. */
void probe_keeper_tick(struct probe_keeper *keeper);
/* After loop_done(). */
void probe_keeper_done(struct probe_keeper *keeper);
