/*
 * The agent tells the controller what this machine has, and starts a supervisor for each step. It
 * keeps nothing that is not in the spool, so it can be killed at any moment.
 */
#pragma once

#include "agent/health_check.h"
#include "net/loop.h"
#include "net/uplink.h"
#include "os/cgroup.h"
#include "os/layout.h"
#include "proto/message.h"

struct agent {
    struct loop loop;
    struct layout layout;
    int64_t simulated_gpus;
    bool failed;
    int channel_fd; /* to `berth up`, until the node has registered */

    char *name; /* what it joins as: the node's name or its host's */
    struct node_setup setup;
    struct node node;
    struct confinement able; /* what it could enforce, whatever the setup says */
    struct cgroup cgroup;    /* jobs' cgroups are its children */
    struct health_check health_check;
    struct stock *stock;
    struct steps *steps;
    uv_signal_t child_ended;

    struct uplink *uplink;
    int uplink_dir_fd;
    int64_t hellos_sent; /* these two: on this connection */
    int64_t hellos_answered;
};

/* `name` may be set beforehand. */
int agent_start(struct agent *agent, struct error *err);
/* Also after a failed start. */
void agent_stop(struct agent *agent);

/* Stops the agent, for a reason that `berth up` is told too. */
void agent_fail(struct agent *agent, const char *why);

/* Lost if the controller is away; the next hello makes up for that. */
void agent_send(struct agent *agent, enum message_type type, const void *body);
