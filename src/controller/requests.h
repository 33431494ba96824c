/* Each kind of request that a command can make, and the core's part in answering it. */
#pragma once

#include "controller/claims.h"
#include "controller/controller.h"
#include "proto/message.h"

bool requests_include(enum message_type type);

/* For one of those. Sees to it that the client gets exactly one answer. */
void requests_handle(struct controller *controller, int64_t client_id, struct caller caller,
                     struct message *request);

/* The command that claimed this is gone, so it need not start. */
void requests_abandon(struct controller *controller, struct caller caller, struct claimed what);
