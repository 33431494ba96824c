/*
 * The steps in the spool, and their supervisors. Every command can be repeated without harm. A step
 * has ended when its supervisor has gone and left an exit record; if one leaves none, another is
 * started to clear up after it.
 */
#pragma once

#include "agent/agent.h"

/* Sets `agent->steps`, and takes over what an earlier agent left in the spool. */
int steps_start(struct agent *agent, struct error *err);
/* After loop_done(). */
void steps_free(struct steps *steps);

void steps_launch(struct steps *steps, struct launch *launch);
/* Gives a message to a step's supervisor. Its body starts with the step's key. */
void steps_pass_on(struct steps *steps, const struct message *message);
/* The controller has committed the step's end. */
void steps_forget(struct steps *steps, const struct step_key *key);

/* The reports borrow their strings: release the result with vec_free(). */
struct step_reports steps_report(const struct steps *steps);
