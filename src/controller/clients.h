/*
 * The requests in hand, whether they came to our own socket or by way of a joined host's agent.
 * Each has an id until it is answered, and is called a client.
 */
#pragma once

#include "controller/claims.h"
#include "controller/controller.h"
#include "proto/message.h"

struct clients *clients_new(struct controller *controller, struct error *err);
/* After loop_done(). */
void clients_free(struct clients *clients);

/* What the agent on connection `peer` passes on from `host`. */
void clients_take(struct clients *clients, int64_t peer, const char *host,
                  const struct visitor *visitor, const char *text, size_t length);
void clients_left(struct clients *clients, int64_t peer, int64_t connection);
/* Forgets all that came that way. Their commands are still there, and will ask again. */
void clients_cut_off(struct clients *clients, int64_t peer);
/* When an outage begins: each is asked of the core again, or refused if it would change it. */
void clients_start_over(struct clients *clients);

/* All three go through the gate, and a message is taken. For the second see gate_send_early(). */
void clients_answer(struct clients *clients, int64_t id, struct message message);
void clients_answer_early(struct clients *clients, int64_t id, struct message message);
void clients_refuse(struct clients *clients, int64_t id, const struct error *err);

/* If its connection closes while that is still pending, it is cancelled. */
void clients_claim(struct clients *clients, int64_t id, struct claimed what);

/* Leaves a WAIT or WAIT_STEP unanswered until one of the calls below ends it. */
void clients_wait(struct clients *clients, int64_t id, enum message_type type,
                  const struct wait_request *request);
void clients_job_started(struct clients *clients, const struct job *job);
void clients_job_ended(struct clients *clients, const struct job *job);
void clients_step_ended(struct clients *clients, const struct step *step);
