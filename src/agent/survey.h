/* Runs the probe, and keeps `agent->node` up to date with what it finds. Never waits for it. */
#pragma once

#include "agent/agent.h"

/* Sets `agent->survey`. Calls `changed` whenever there is news to pass on. */
int survey_start(struct agent *agent, void (*changed)(struct agent *agent), struct error *err);
/* After loop_done(). */
void survey_free(struct survey *survey);

/* Whether the node can register: the probe has answered, or is late and has at least given CPUs. */
bool survey_is_presentable(const struct survey *survey);
