/* Starting Berth's other programs. */
#pragma once

#include <sys/types.h>

#include "base/error.h"

enum {
    SPAWN_CHANNEL_FD = 3
};

struct spawn {
    char *const *argv; /* argv[0] is a path, or a name to look up in PATH */
    char *const *env;  /* NULL: ours */
    int output_fd;     /* its standard output and error; -1 discards them */
    int channel_fd;    /* becomes its SPAWN_CHANNEL_FD; -1 for none */
    bool converses;    /* `output_fd` is its input too */
};

/*
 * Starts a program in a session of its own, with default signal handling, no input and
 * no other descriptor. Returns its pid, or -1.
 */
pid_t spawn(const struct spawn *how, struct error *err);

/* The same for one that is to be no descendant of ours, even if we adopt orphans. For that
 * moment we do not, so call it only while no other descendant could be orphaned. */
pid_t spawn_orphan(const struct spawn *how, struct error *err);

/* In a program that was started so: its channel, now close-on-exec, or -1 if it has none. */
int spawn_channel(void);

/* Becomes a user's program, or returns with errno set. As in Slurm, PATH comes before `./`. */
void spawn_become(char *const *argv);

/* The directory of the running program, which holds all of Berth's; NULL with `err` set. */
char *spawn_own_dir(struct error *err);

/* Becomes another of Berth's programs, or fails. `arguments` is NULL-terminated. */
int spawn_become_own(const char *name, const char *const *arguments, struct error *err);

/* "PATH=..." for an admin's program: Berth's commands, and then the system's. */
char *spawn_admin_path(void);

enum probe_span {
    PROBE_ONCE,
    PROBE_WATCH,  /* another GPU_SURVEY follows each change */
    PROBE_SAMPLE, /* and GPU_SAMPLES each look */
};

/*
 * Starts berth-probe. Returns the socket on which it sends MACHINE and then GPU_SURVEY, or -1.
 * `detect` is a value of AutoDetect=.
 * The probe can hang in a driver call for ever, even when killed: never block on reaping it.
 */
int spawn_probe(const char *detect, enum probe_span span, int output_fd, pid_t *pid,
                struct error *err);
