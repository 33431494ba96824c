/*
 * The agent tells the controller what this machine has, and starts a supervisor for each step. It
 * keeps nothing that is not in the spool, so it can be killed at any moment.
 */
#pragma once

#include "agent/health_check.h"
#include "agent/shortage.h"
#include "net/loop.h"
#include "net/uplink.h"
#include "os/cgroup.h"
#include "os/layout.h"
#include "proto/message.h"

struct agent_options {
    const char *node; /* NULL: the host's name */
    int64_t simulated_gpus;
    char *token;
    const char *server; /* HOST[:PORT], in place of the token's */
    bool as_service;    /* started as slurmd: it asks DNS, and waits for ever for its controller */
    const char *anchor; /* the pid file of a `berth anchor` */
    struct node_config own_line; /* slurmd --conf; it counts only if no file names the node */
};

struct agent {
    struct loop loop;
    struct layout layout;
    struct agent_options options;
    bool failed;
    int channel_fd; /* to `berth up`, until the node has registered */

    char *name; /* what it joins as: the node's name or its host's */
    struct node_setup setup;
    struct node node;
    struct confinement able; /* what it could enforce, whatever the setup says */
    pid_t anchor;            /* or 0 */
    struct cgroup cgroup;    /* jobs' cgroups are its children */
    struct health_check health_check;
    struct shortage shortage;
    struct stock *stock;
    struct steps *steps;
    struct tenants *tenants;
    uv_signal_t child_ended;

    struct uplink *uplink;
    struct admission *admission;
    struct forwarding *forwarding; /* NULL on the controller's host */
    int64_t hellos_sent;           /* these two: on this connection */
    int64_t hellos_answered;
};

/* Set `layout`, `options` and `channel_fd` first. */
int agent_start(struct agent *agent, struct error *err);
/* Also after a failed start. */
void agent_stop(struct agent *agent);

/* Stops the agent, for a reason that `berth up` is told too. */
void agent_fail(struct agent *agent, const char *why);

/* Lost if the controller is away; the next hello makes up for that. */
void agent_send(struct agent *agent, enum message_type type, const void *body);
