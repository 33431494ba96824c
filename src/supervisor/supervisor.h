/*
 * A supervisor runs one step, and needs no daemon to do it. It owns the step's cgroup, fence and
 * time limit, and writes the exit record only when none of the step's processes is left.
 *
 * It may be root, so it never touches a path that a user named: its children do, as that user.
 */
#pragma once

#include "os/identity.h"
#include "proto/link.h"
#include "spool/spool.h"

struct task {
    pid_t pid;
    bool ended;
};

struct supervisor {
    const char *dir; /* the step's, in the spool */
    struct plan plan;
    struct identity user;
    struct cgroup cgroup;   /* the step's */
    struct run_request run; /* what the tasks run, and where */

    int listener_fd;
    int signal_fd;
    int failure_fds[2]; /* a pipe on which a task says why it could not start */
    struct link agent;
    struct link srun;

    VEC(struct task) tasks;
    size_t tasks_left;
    enum state cause; /* why the step is being ended, once it is */
    int64_t limit_ms; /* on the steady clock, as is the next; 0 for never */
    int64_t kill_ms;
    struct step_end end;
};

/* Runs the step to its end, and fills `end`. */
void supervisor_run(struct supervisor *supervisor);
/* For a step whose first supervisor died: ends what is left of it, and fills `end`. */
void supervisor_recover(struct supervisor *supervisor);

void supervisor_init(struct supervisor *supervisor, const char *dir, int listener_fd);
void supervisor_done(struct supervisor *supervisor);
