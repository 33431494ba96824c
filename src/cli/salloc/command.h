/*
 * salloc's command, and the terminal that it shares with salloc. It starts in salloc's process
 * group, so that Ctrl-C, Ctrl-Z and pipelines work as they would without salloc. A shell then takes
 * the terminal by itself, and whatever it fails to give back is put right here.
 */
#pragma once

#include <sys/types.h>
#include <termios.h>

#include "model/step.h"

struct command {
    pid_t pid;
    bool has_terminal; /* salloc was in its foreground at the start */
    struct termios modes;
    struct exit_status exit; /* once it has ended */
};

/* If it cannot be run, it says so and exits with 1. */
void command_start(struct command *command, const struct strv *args, const struct strv *env);
/* Call after each SIGCHLD. Returns whether it has ended. */
bool command_check(struct command *command);
void command_signal(const struct command *command, int signal);
