/*
 * The commands' connections. A user is who the kernel says. A connection has one request in hand at
 * a time, so a client that does not read its answers cannot make them pile up.
 */
#pragma once

#include "controller/controller.h"
#include "proto/message.h"

struct clients *clients_new(struct controller *controller, struct error *err);
/* After loop_done(). */
void clients_free(struct clients *clients);

/* Both go through the gate. The first takes the message. */
void clients_answer(struct clients *clients, int64_t id, struct message message);
void clients_refuse(struct clients *clients, int64_t id, const struct error *err);

/* Leaves a WAIT or WAIT_STEP unanswered until one of the two calls below ends it. */
void clients_wait(struct clients *clients, int64_t id, enum message_type type,
                  const struct wait_request *request);
void clients_job_ended(struct clients *clients, const struct job *job);
void clients_step_ended(struct clients *clients, const struct step *step);
