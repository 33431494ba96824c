/*
 * A step's stay on its GPUs: the limits and clocks that are set for it, and its answers to the
 * agent's samples. Nothing here keeps a step from starting. What cannot be had is said in its
 * output.
 */
#pragma once

#include "supervisor/supervisor.h"

/* Once its cgroup is there, and before its tasks. Whole GPUs with no --gpu-freq cost nothing. */
void tenancy_begin(struct supervisor *supervisor);
/* Once no process is left. It undoes all that a supervisor of this plan may have done. */
void tenancy_end(struct supervisor *supervisor);

/* Asks the agent for the next samples. For the tasks' start, and for each new agent. */
void tenancy_report(struct supervisor *supervisor);
/* Both return whether the step has to end for using too much, and have then said so. */
bool tenancy_take_samples(struct supervisor *supervisor, const struct gpu_samples *samples);
bool tenancy_take_excess(struct supervisor *supervisor, const struct gpu_excess *excess);

/* Call it before the step's processes are sent a signal that is meant to end them. */
void tenancy_before_signal(struct supervisor *supervisor, int signal);
