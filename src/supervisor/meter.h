/*
 * Measures each task together with what it has started. Time, faults and bytes are exact, since the
 * kernel adds them up as processes are reaped. Sums of memory come from samples.
 */
#pragma once

#include "supervisor/supervisor.h"

/* Like waitpid() for any child, without blocking. */
pid_t meter_reap(struct supervisor *supervisor, int *status);

/* Both set `sample_ms`, when the next sample is due. */
void meter_start(struct supervisor *supervisor);
void meter_sample(struct supervisor *supervisor);

/* For one sample of the step's GPUs, which speaks for so long: the first, then each process. */
void meter_begin_gpus(struct supervisor *supervisor, int64_t span_ms);
void meter_add_gpu(struct supervisor *supervisor, const struct gpu_process *process,
                   int64_t span_ms);

/* For sstat, from a new sample. Its totals of memory are of this moment. */
struct node_usage meter_report(struct supervisor *supervisor);
/* Once no process is left. Its totals of memory are of each task's peak. */
struct usage meter_finish(struct supervisor *supervisor);
