/*
 * A supervisor runs one step, and needs no daemon to do it. It owns the step's cgroup, fence and
 * time limit, and writes the exit record only when none of the step's processes is left.
 *
 * It may be root, so it never touches a path that a user named: its children do, as that user.
 */
#pragma once

#include "os/identity.h"
#include "proto/link.h"
#include "spool/order.h"
#include "supervisor/memo.h"
#include "supervisor/ties.h"
#include "supervisor/timers.h"

/* What a task has used, by enum gauge. */
struct meter {
    int64_t reaped[GAUGE_COUNT]; /* by those of its processes that the supervisor has reaped */
    int64_t now[GAUGE_COUNT];    /* at the last sample */
    int64_t peak[GAUGE_COUNT];
    int64_t gpu_percent_ms;
};

/* For supervisor/tenancy.h. */
struct tenancy {
    int lease_fd;
    struct bitmap means;   /* by enum share_means */
    struct strv variables; /* "NAME=VALUE" for its tasks */
    struct strv notices;   /* lines that are yet to be given */
    int64_t sampled_ms;    /* when it last was, on the steady clock; 0 before it begins */
    int64_t measured_ms;   /* the time that all of its samples speak for */
    bool has_exceeded;
    bool has_detached; /* from MPS */
};

/* For supervisor/hindrance.h. */
struct hindrances {
    int64_t look_ms;  /* on the steady clock; 0 for never */
    const char *hook; /* borrowed, while that program runs */
    bool is_looking_up;
    bool was_killed;
    bool has_given_notice;
    char *told;
};

struct task {
    int64_t rank;
    pid_t pid;
    bool ended;
    struct meter meter;
};

struct supervisor {
    const char *dir; /* the step's, in the spool */
    struct plan plan;
    struct memo *memo; /* the nursery's, until `user` is known */
    struct identity user;
    struct cgroup cgroup;   /* the step's */
    struct run_request run; /* what the tasks run, and where */
    struct ties ties;
    struct tenancy tenancy;
    struct hindrances hindrances;

    int listener_fd;
    int filter_fd; /* as in struct order */
    int signal_fd;
    int failure_fds[2]; /* a pipe on which a task says why it could not start */
    struct link agent;
    struct link srun; /* or the relay that stands in for it */
    bool has_relay;
    struct cgroup relay_cgroup;

    VEC(struct task) tasks;
    size_t tasks_left;
    enum state cause; /* why the step is being ended, once it is */
    struct timers timers;
    int64_t kill_ms; /* on the steady clock, as is the next; 0 for never */
    int64_t sample_ms;
    int64_t sample_pause_ms;
    bool has_settled;
    struct step_end end;
};

/* Runs the step to its end, and fills `end`. */
void supervisor_run(struct supervisor *supervisor);
/* For a step whose first supervisor died: ends what is left of it, and fills `end`. */
void supervisor_recover(struct supervisor *supervisor);

/* Takes over the order's descriptors. */
void supervisor_init(struct supervisor *supervisor, const char *dir, const struct order *order,
                     struct memo *memo);
/* That is how the agent learns that the exit record is there. */
void supervisor_hang_up(struct supervisor *supervisor);
void supervisor_done(struct supervisor *supervisor);
