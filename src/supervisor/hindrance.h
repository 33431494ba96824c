/*
 * Saying what keeps a step from starting or from ending, in the agent's log and to the controller,
 * where `berth why` finds it. It is said again for as long as it lasts, so any message may be lost.
 */
#pragma once

#include "supervisor/supervisor.h"

/* The step has begun something that is usually over at once. */
void hindrance_expect(struct supervisor *supervisor);
/* Its processes have been sent KILL. */
void hindrance_note_kill(struct supervisor *supervisor);
/* Call at `hindrances.look_ms`. */
void hindrance_look(struct supervisor *supervisor);
/* For one that the caller has found. NULL says that it is over. */
void hindrance_tell(struct supervisor *supervisor, const char *text);
