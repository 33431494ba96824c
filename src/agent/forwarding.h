/*
 * A joined host's commands make their requests of its agent, which passes them on unread with who
 * the kernel says is asking. The controller decides what this host's word is worth.
 */
#pragma once

#include "agent/agent.h"

struct forwarding *forwarding_new(struct agent *agent, struct error *err);
/* After loop_done(). */
void forwarding_free(struct forwarding *forwarding);

/* Call it when admission_obstacle() may have changed. This and the next accept NULL. */
void forwarding_follow_link(struct forwarding *forwarding);
void forwarding_answer(struct forwarding *forwarding, int64_t connection,
                       const struct enclosure *answer);
