/* Keeps the node's inventory the merge of its setup and of what is found now. */
#pragma once

#include "agent/agent.h"

/* Sets `agent->stock`. Calls `changed` when `agent->node` has something new to tell. */
void stock_start(struct agent *agent, void (*changed)(struct agent *agent));
/* After loop_done(). */
void stock_free(struct stock *stock);

/* Call it when `agent->setup` is new. */
int stock_follow_setup(struct stock *stock, struct error *err);

const struct machine *stock_machine(const struct stock *stock);
void stock_resume_gpu(struct stock *stock, const char *uuid);
