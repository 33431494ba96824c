/* Terminals: the one that srun is on, and the pseudo-terminals of tasks. */
#pragma once

#include <termios.h>

#include "proto/srun.h"

/* False if `fd` is not a terminal. */
bool terminal_describe(int fd, struct terminal *terminal);
struct terminal_size terminal_size_of(int fd);
void terminal_resize(int fd, const struct terminal_size *size);

/*
 * Opens a pseudo-terminal: its master, and then the task's end. It is like `model`, or if that is
 * NULL leaves output as it is written.
 */
int terminal_open(int ends[2], const struct terminal *model, struct error *err);

/* Passes every key on as it is typed. `before` is for terminal_restore(). */
void terminal_make_raw(int fd, struct termios *before);
/* Whether a newline that is written to a raw terminal returns the carriage too. */
void terminal_process_output(int fd, bool wanted);
void terminal_restore(int fd, const struct termios *before);
