/* Where a cluster keeps its files on this machine. All paths are absolute. */
#pragma once

#include <sys/types.h>

#include "base/error.h"

#define LAYOUT_SYSTEM_RUN_DIR "/run/berth"
#define LAYOUT_SYSTEM_DATA_DIR "/var/lib/berth"
#define LAYOUT_CONF_NAME "slurm.conf"
#define LAYOUT_SOCKET_NAME "controller.sock"

struct layout {
    char *run_dir;  /* what clients need, and the pid files */
    char *data_dir; /* what outlives a reboot */
    bool is_shared; /* the cluster is for all users, so its agent is root */
    uid_t owner;    /* who the controller runs as; it has all but the spool and the devices */

    char *default_conf;  /* the admin's slurm.conf, if it exists; NULL with --dir */
    char *token;         /* where slurmd looks for one: beside that, or in --dir */
    char *conf;          /* in run_dir: the copy that SLURM_CONF names */
    char *client_socket; /* in run_dir */
    char *agent_dir;     /* in run_dir, private: the controller's socket for its own agent */
    char *agent_socket;
    char *state_dir;   /* in data_dir: the controller's database */
    char *membership;  /* in state_dir: a joined host's key, and where its controller is */
    char *restore_dir; /* in state_dir, only while a backup is being restored */
    char *spool_dir;   /* in data_dir: the agent's steps */
    char *log_dir;     /* in data_dir */
    char *device_dir;  /* in data_dir: simulated GPUs */
};

/*
 * Everything in `dir`. If that is NULL: the system's places for root and for the user who owns
 * them, else the user's own.
 */
int layout_init(struct layout *layout, const char *dir, struct error *err);
void layout_done(struct layout *layout);

/* Makes it a cluster for all users whose controller runs as `user`, if the directory is theirs. */
void layout_entrust(struct layout *layout, uid_t user);

/* Makes the directories, and checks that they are ours. */
int layout_create(const struct layout *layout, struct error *err);

/* `daemon` is "controller" or "agent". */
char *layout_pid_file(const struct layout *layout, const char *daemon);
char *layout_log_file(const struct layout *layout, const char *daemon);
int layout_open_log(const struct layout *layout, const char *daemon, struct error *err);

/* Whether a controller has run here, and whether this host has joined one that is elsewhere. */
bool layout_has_controller(const struct layout *layout);
bool layout_has_joined(const struct layout *layout);

/* Writes the copy that SLURM_CONF names, unless a file that is not ours is in its place. */
int layout_write_conf(const struct layout *layout, const char *text, struct error *err);
bool layout_is_conf_copy(const char *path);

/*
 * The numeric address at which the cluster's other hosts reach this one, as the daemons of
 * `run_dir` last found it. NULL if the cluster has no TCP port.
 */
char *layout_read_address(const char *run_dir);
/* NULL says that there is none. */
int layout_write_address(const struct layout *layout, const char *address, struct error *err);

/* The run directory that SLURM_CONF selects; NULL if it is unset or names a stock Slurm path. */
char *layout_selected_run_dir(void);

/*
 * The run directory of the cluster that a client should use: the one that SLURM_CONF selects, or
 * else the user's own if it has been started and not stopped, or else the system's.
 */
char *layout_find_run_dir(void);
