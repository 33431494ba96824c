/*
 * A task's environment: the submitter's, with Slurm's variables. Each of those is set or removed,
 * so that none leaks in from a job inside which this one was submitted.
 */
#pragma once

#include "supervisor/supervisor.h"

struct strv environment_of_task(const struct supervisor *supervisor, int64_t rank, pid_t pid);
/* A Prolog's or an Epilog's, which has nothing of the submitter's. */
struct strv environment_of_hook(const struct supervisor *supervisor);

/* "NAME=VALUE" sets a variable, and "NAME" removes it. */
void environment_apply(struct strv *env, const char *change);
