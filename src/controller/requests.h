/* Each kind of request that a command can make, and the core's part in answering it. */
#pragma once

#include "controller/controller.h"
#include "proto/message.h"

/* Sees to it that the client gets exactly one answer. */
void requests_handle(struct controller *controller, int64_t client_id, struct caller caller,
                     struct message *request);

/* The srun that made this WAIT or WAIT_STEP is gone. What it waited for need not start. */
void requests_abandon(struct controller *controller, struct caller caller, enum message_type type,
                      const struct wait_request *wait);
