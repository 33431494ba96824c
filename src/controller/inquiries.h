/* sstat's questions, which only a step's supervisors can answer. Nothing of them is stored. */
#pragma once

#include "controller/controller.h"
#include "proto/message.h"

struct inquiries *inquiries_new(struct controller *controller);
/* After loop_done(). */
void inquiries_free(struct inquiries *inquiries);

/* Asks the step's nodes, and answers the client once all have replied or have had their time. */
void inquiries_ask(struct inquiries *inquiries, int64_t client_id, const struct step *step);
/* `node` is who has sent the report, whatever that says. */
void inquiries_hear(struct inquiries *inquiries, const char *node, const struct node_usage *report);
