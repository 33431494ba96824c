/* HealthCheckProgram. It does its own draining, with scontrol; only its running is our affair. */
#pragma once

#include <uv.h>

#include "model/config.h"

struct health_check {
    pid_t pid; /* while it runs */
    uv_timer_t deadline;
};

void health_check_init(struct health_check *check, uv_loop_t *loop);
/* Does nothing while the one before is still running. `conf` is for SLURM_CONF. */
void health_check_run(struct health_check *check, const struct node_setup *setup, const char *conf);
/* Call it for each child that has been reaped. */
void health_check_reaped(struct health_check *check, pid_t pid, int status);
