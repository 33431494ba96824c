/* Finding, reading and checking a batch script. */
#pragma once

#include "base/error.h"

struct script {
    char *path; /* NULL for standard input and --wrap */
    char *text;
};

/*
 * Reads the script that `name` stands for, or standard input if that is NULL. A name that starts
 * with neither `/` nor `.` is looked for in `work_dir`, the working directory and then PATH.
 */
int script_read(struct script *script, const char *name, const char *work_dir, struct error *err);
/* Makes a script of a shell command. */
void script_wrap(struct script *script, const char *command);
void script_done(struct script *script);
