/*
 * The steps that have GPUs. It passes them the probe's samples, ends a job whose steps together are
 * over its share, and tells the controller of that, of the means in force and of idle GPUs.
 *
 * A supervisor is sent samples only after it has answered the last, so a stuck one costs nothing.
 */
#pragma once

#include "agent/agent.h"

/* Sets `agent->tenants`. */
void tenants_start(struct agent *agent);
/* After loop_done(). */
void tenants_free(struct tenants *tenants);

void tenants_take_samples(struct tenants *tenants, const struct gpu_samples *samples);
/* Takes the report's contents. */
void tenants_hear(struct tenants *tenants, struct gpu_tenant *report);
/* The step's supervisor has gone. */
void tenants_forget(struct tenants *tenants, const struct step_key *key);
/* For a controller that may have missed the news. */
void tenants_retell(struct tenants *tenants);
/* Answers a READ_GPUS. */
void tenants_tell_readings(const struct tenants *tenants);
