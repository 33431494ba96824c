/*
 * The agents' connections. One joins, is sent its setup, and speaks for a node from its hello on.
 */
#pragma once

#include "controller/controller.h"
#include "proto/message.h"

/* Sets `controller->agents`, which has to be freed even if this fails. */
int agents_start(struct controller *controller, struct error *err);
/* After loop_done(). */
void agents_free(struct agents *agents);

/* Both go through the gate, and are dropped if the node is silent. The first takes its records. */
void agents_launch(struct agents *agents, const char *node, struct job *job, struct step *step);
void agents_send(struct agents *agents, const char *node, enum message_type type, const void *body);

/* Sends each agent that has joined its setup, if that has changed since it was last sent. */
void agents_update_setups(struct agents *agents);
