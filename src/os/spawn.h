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
};

/*
 * Starts a program in a session of its own, with default signal handling, no input and
 * no other descriptor. Returns its pid, or -1.
 */
pid_t spawn(const struct spawn *how, struct error *err);

/* In a program that was started so: its channel, now close-on-exec, or -1 if it has none. */
int spawn_channel(void);

/* The directory of the running program, which holds all of Berth's; NULL with `err` set. */
char *spawn_own_dir(struct error *err);

/* "PATH=..." for an admin's program: Berth's commands, and then the system's. */
char *spawn_admin_path(void);

/*
 * Starts berth-probe. Returns the socket on which it sends MACHINE and then GPU_SURVEY, or -1.
 * `detect` is a value of AutoDetect=. With `watch`, another GPU_SURVEY follows each change.
 * The probe can hang in a driver call for ever, even when killed: never block on reaping it.
 */
int spawn_probe(const char *detect, bool watch, int output_fd, pid_t *pid, struct error *err);
