/* The keys that hold for the whole cluster, in slurm.conf and cgroup.conf. */
#pragma once

#include "conf/reader.h"

/* The types that only `cluster_keys` has. These read into a whole struct settings: */
extern const struct value_type value_select_type, value_select_parameters, value_fast_schedule,
    value_slurmd_parameters, value_controller_host;
/* And these into their own field: */
extern const struct value_type value_cluster_name, value_debug_flags, value_enforce_limits,
    value_job_requeue, value_node_states, value_propagated, value_unpropagated, value_task_plugin,
    value_task_parameters, value_launch_parameters, value_return_to_service, value_zero_or_one,
    value_mpi, value_port_range, value_controller_port, value_array_size, value_dependency_flags;

void cluster_read(struct reader *reader, const struct statements *slurm,
                  const struct statements *cgroup);
/* Where memory is given both per CPU and per node, keeps the latter and warns. */
void cluster_settle_memory(struct job_defaults *defaults, struct origin at, struct report *report);
