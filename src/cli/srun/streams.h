/*
 * The tasks' standard input, output and error. srun makes the pipes, so they belong to its user,
 * and relays them. Output from several tasks is passed on in whole lines. A slow reader slows the
 * tasks.
 */
#pragma once

#include <poll.h>

#include "cli/submit/job_options.h"
#include "proto/bodies.h"

struct streams;

/* Both arguments must outlive the streams. */
struct streams *streams_new(const struct job_options *options, const struct step_ready *ready);
void streams_free(struct streams *streams);

/* Gives the next task's three descriptors, which the caller closes even on failure. */
int streams_add_task(struct streams *streams, int stdio[3], struct error *err);

/* Polls the streams together with `others`, and moves what can be moved. */
void streams_turn(struct streams *streams, struct pollfd *others, size_t other_count,
                  int timeout_ms);

/* The tasks have gone: only what they have already written is left to pass on. */
void streams_wind_up(struct streams *streams);
bool streams_are_busy(const struct streams *streams);
/* Whether output was lost for another reason than that its reader left. Tells the user if so. */
bool streams_failed(const struct streams *streams);
