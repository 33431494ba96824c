/*
 * srun's dealings with the controller. srun listens on a socket and asks for a job or step that
 * names it; once that starts, its supervisor calls. From then on the step needs neither daemon.
 */
#pragma once

#include "cli/client.h"
#include "cli/submit/job_options.h"

struct reservation {
    const struct job_options *options;
    struct client client;
    int listener_fd;
    enum message_type wait_type; /* WAIT for a job of its own, else WAIT_STEP */
    struct wait_request wait;
    bool queued; /* it could not start at once */
};

struct reservation reservation_new(const struct job_options *options);
void reservation_done(struct reservation *reservation);

int reservation_make(struct reservation *reservation, struct error *err);
/* Returns the supervisor's connection, or -1; `err` stays empty if the user gave up. */
int reservation_await(struct reservation *reservation, int signal_fd, struct error *err);
/* Waits a little for the controller to record the end, so that the next command sees it. */
void reservation_await_end(struct reservation *reservation);
