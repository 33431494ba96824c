/*
 * srun's dealings with the controller. srun asks for a job or step that says how to reach it; once
 * that starts, its nodes call. From then on the step needs neither daemon, and the controller is
 * listened to only because it alone knows when a node has been lost.
 */
#pragma once

#include "cli/srun/door.h"
#include "cli/submit/job_options.h"
#include "client/client.h"

struct reservation {
    const struct job_options *options;
    struct client client;
    enum message_type wait_type; /* WAIT for a job of its own, else WAIT_STEP */
    struct wait_request wait;
    bool queued;        /* it could not start at once */
    int64_t give_up_ms; /* --immediate, on the steady clock; 0 for never */
    int64_t ask_ms;     /* when to ask for its end again; 0 while the answer is awaited */
    bool has_ended;     /* says the controller */
    char *failure;
};

struct reservation reservation_new(const struct job_options *options);
void reservation_done(struct reservation *reservation);

int reservation_make(struct reservation *reservation, const struct contact *contact,
                     struct error *err);
/*
 * Waits until all of its nodes have called. On failure `err` stays empty if the user gave up, and
 * has ETIME if --immediate did.
 */
int reservation_await(struct reservation *reservation, struct door *door, int signal_fd,
                      struct parts *parts, struct error *err);

/* Keeps `has_ended` and `failure` up to date, across restarts of the controller. */
void reservation_watch(struct reservation *reservation, struct poll_set *set);
void reservation_hear(struct reservation *reservation, const struct poll_set *set);

/* Waits a little for the controller to record the end, so that the next command sees it. */
void reservation_await_end(struct reservation *reservation);
