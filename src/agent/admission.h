/*
 * Getting a controller to accept this agent. On the controller's host that is a private socket.
 * Elsewhere it is the host's own key, which a token is spent on if there is none that works.
 */
#pragma once

#include "agent/agent.h"

/* Sets `agent->admission`, and starts `agent->uplink` connecting. */
int admission_start(struct agent *agent, struct error *err);
/* After loop_done(). */
void admission_free(struct admission *admission);

/* Whether the controller is on another host, or at least reached as if it were. */
bool admission_is_remote(const struct admission *admission);
/* Why there is no connection that the controller has accepted; NULL if there is one. */
const char *admission_obstacle(const struct admission *admission);

/* The uplink's news. */
void admission_connected(struct admission *admission);
void admission_lost(struct admission *admission, enum uplink_loss loss);

/* The controller's answers. It accepts an agent by sending its files or its setup. */
void admission_enrolled(struct admission *admission, const struct member *member);
void admission_accepted(struct admission *admission);
void admission_refused(struct admission *admission, const struct refusal *refusal);
/* As of the last enrolment. */
enum role admission_role(const struct admission *admission);
