/* The options that ask for resources and need more than a line. Their target is a job_options. */
#pragma once

#include "cli/submit/job_options.h"

option_fn ask_nodes, ask_nodefile, ask_distribution, ask_exclusive;
option_fn ask_cpus_per_task, ask_cpus_per_gpu, ask_hint, ask_node_shape;
option_fn ask_threads_per_core, ask_ntasks_per_core;
option_fn ask_mem, ask_mem_per_cpu, ask_mem_per_gpu, ask_tmp;
option_fn ask_gres, ask_gres_flags, ask_tres_per_task, ask_tres_bind, ask_licenses;

/* Parses the value of `option` as a number from `least` up. */
int ask_count(const char *option, const char *value, int64_t least, int64_t *count,
              struct error *err);
/* Makes the hint that was given into a demand. */
void ask_follow_hint(struct job_options *options);
