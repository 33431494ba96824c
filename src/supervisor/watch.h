/* The supervisor's event loop: tasks' ends, signals to pass on, and the time limit. */
#pragma once

#include "supervisor/supervisor.h"

/*
 * Returns when all that is left of the step may be killed: its tasks have ended and, if it was told
 * to end, its other processes have too or have had their time.
 */
void watch_tasks(struct supervisor *supervisor);

/*
 * Before the tasks have all started: waits until srun has sent something, however long it is
 * stopped for. Returns false if the step has to end instead.
 */
bool watch_for_srun(struct supervisor *supervisor);
/* Before there is an srun or a task: until `fd` is readable, or with false the step is ended. */
bool watch_for_fd(struct supervisor *supervisor, int fd);
/* Kills every process of the step, however long that takes. */
void watch_until_empty(struct supervisor *supervisor, const struct cgroup *cgroup);
/* For a step that is past obeying: lets an agent find it, and hear from it. */
void watch_pause(struct supervisor *supervisor, int pause_ms);
