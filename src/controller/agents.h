/*
 * The agents' connections. One joins, is sent its setup, and speaks for a node from its hello on.
 * An agent on another host is who its key says, whatever its messages do.
 */
#pragma once

#include "controller/controller.h"
#include "proto/message.h"

/* Sets `controller->agents` and `controller->port`, which have to be freed even if this fails. */
int agents_start(struct controller *controller, struct error *err);
/* After loop_done(). */
void agents_free(struct agents *agents);

/* Both go through the gate, and are dropped if the node is silent. The first takes its records. */
void agents_launch(struct agents *agents, const char *node, struct job *job, struct step *step);
void agents_send(struct agents *agents, const char *node, enum message_type type, const void *body);
/* For an answer that has passed the gate, to a request that the agent forwarded. */
void agents_pass_answer(struct agents *agents, int64_t peer, int64_t connection,
                        const struct buf *text);

/* Sends some agents their setups, if those have changed. Returns whether more are to be sent. */
bool agents_update_setups(struct agents *agents);
/* For a core that is new: every node is sent its setup again, and so says hello to it. */
void agents_start_over(struct agents *agents);
/* Refuses those whose keys are no longer good. */
void agents_check_keys(struct agents *agents);

/* The node of a joined host, or for NULL of the controller's own, while its agent is connected. */
const char *agents_node_of(const struct agents *agents, const char *host);
