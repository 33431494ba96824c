/* The real commands, in this process. They reach the stage, and no file, socket or user database.
 */
#pragma once

#include "cli/submit/job_options.h"

/* The first word or two name the command. One that could wait or write a file is passed over. */
void commands_run(const struct strv *words);
/* The same for a line, in which quotes keep blanks. */
void commands_run_line(const char *line);
/* Reads the flags on top of `options`, and makes the job or step. `member` is FOR_SBATCH or so. */
void commands_submit(struct job_options *options, unsigned member, const struct strv *words);
/* Whether an option could have the value `help`, on which its command prints and exits. */
bool commands_might_exit(const char *text);
