/*
 * The standard input, output and error of tasks. The pipes are made by srun for the nodes on its
 * own host and by a relay elsewhere, so they belong to the user. A relay's own three streams lead
 * to srun, which takes the whole node as if it were one task.
 *
 * Nothing here blocks but the opening of a file. A slow reader slows the tasks.
 */
#pragma once

#include "os/poll_set.h"
#include "proto/srun.h"

struct streams;

/* Takes the three descriptors. `run` must outlive the streams. */
struct streams *streams_new(const struct run_request *run, const int own[3]);
void streams_free(struct streams *streams);

/* For srun: puts the files that all tasks share in place of its own streams. */
int streams_open_shared(struct streams *streams, const struct step_ready *ready, struct error *err);

/* Gives a task's three descriptors, which the caller closes even on failure. */
int streams_add_task(struct streams *streams, const struct step_ready *ready, int64_t rank,
                     int stdio[3], struct error *err);
/* Takes the other ends of a relay's three streams. */
void streams_add_node(struct streams *streams, const struct step_ready *ready, int stdio[3]);

void streams_watch(const struct streams *streams, struct poll_set *set);
void streams_move(struct streams *streams, const struct poll_set *set);

/* Does nothing unless the task with --pty is one of these. */
void streams_resize(const struct streams *streams, const struct terminal_size *size);

/* The tasks have gone: only what they have already written is left to pass on. */
void streams_wind_up(struct streams *streams);
/* Then passes on as much of that as needs no waiting, which for files is all of it. */
void streams_flush(struct streams *streams);
bool streams_are_busy(const struct streams *streams);
/* Fails if output was lost for another reason than that its reader left. */
int streams_check(const struct streams *streams, struct error *err);
