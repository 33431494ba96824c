/* Where a cluster keeps its files on this machine. All paths are absolute. */
#pragma once

#include "base/error.h"

#define LAYOUT_SYSTEM_RUN_DIR "/run/berth"
#define LAYOUT_CONF_NAME "slurm.conf"
#define LAYOUT_SOCKET_NAME "controller.sock"

struct layout {
    char *run_dir;  /* what clients need, and the pid files */
    char *data_dir; /* what outlives a reboot */

    char *default_conf;  /* the admin's slurm.conf, if it exists; NULL with --dir */
    char *conf;          /* in run_dir: the copy that SLURM_CONF names */
    char *client_socket; /* in run_dir */
    char *agent_dir;     /* in run_dir, private: the controller's socket for its own agent */
    char *agent_socket;
    char *state_dir;  /* in data_dir: the controller's database */
    char *spool_dir;  /* in data_dir: the agent's steps */
    char *log_dir;    /* in data_dir */
    char *device_dir; /* in data_dir: simulated GPUs */
};

/* Everything in `dir`; or if that is NULL, the system's places for root, else the user's own. */
int layout_init(struct layout *layout, const char *dir, struct error *err);
void layout_done(struct layout *layout);

/* Makes the directories, and checks that they are ours. */
int layout_create(const struct layout *layout, struct error *err);

/* `daemon` is "controller" or "agent". */
char *layout_pid_file(const struct layout *layout, const char *daemon);
char *layout_log_file(const struct layout *layout, const char *daemon);

/* The run directory that SLURM_CONF selects; NULL if it is unset or names a stock Slurm path. */
char *layout_selected_run_dir(void);

/*
 * The run directory of the cluster that a client should use: the one that SLURM_CONF selects, or
 * else the user's own if it has been started and not stopped, or else the system's.
 */
char *layout_find_run_dir(void);
