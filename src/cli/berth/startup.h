/* Starting a host's daemons with the options that it remembers, for every command that does. */
#pragma once

#include <sys/types.h>

#include "cli/berth/place.h"
#include "cli/berth/up_options.h"

struct startup {
    struct place place;
    struct up_options given;
    struct up_options in_force; /* those of the daemons, which stand until others are given */
    bool detach;
    char *token;
    char *anchor; /* its pid file */
    char *own_dir;
    int lock_fd;      /* set it to -1 */
    pid_t controller; /* these two: if this command started it */
    pid_t agent;
};

void startup_done(struct startup *startup);

/* For a table whose target starts with a `struct startup`. */
option_fn startup_set_conf, startup_set_detach, startup_set_listen, startup_set_node,
    startup_set_simulated_gpus, startup_set_token_file;

// clang-format off
#define SIMULATE_OPTION \
    {"simulate-gpus", 0, "N", startup_set_simulated_gpus, "add N placeholder GPUs of type `simulated`"}
#define LISTEN_OPTION \
    {"listen", 0, "ADDR:PORT", startup_set_listen, "let other hosts join there; or `none`, or `auto`"}
// clang-format on

/* Starts what this host lacks, says what it has, and stays unless detached. Returns the exit
 * status. */
int startup_run(struct startup *startup);

/* If the SlurmUser of `conf`, which may be NULL, owns --dir, the controller is that user's. */
void startup_heed_slurm_user(struct startup *startup, const char *conf);

/*
 * The parts of that. Between the first and the last, no other command starts a daemon here: two at
 * once could each start one, fail on the other, and stop theirs.
 */
int startup_begin(struct startup *startup, struct error *err);
int startup_controller_command(struct startup *startup, struct strv *command, struct error *err);
int startup_agent_command(struct startup *startup, struct strv *command, struct error *err);
int startup_remember(struct startup *startup, struct error *err);
