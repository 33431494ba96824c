/*
 * PurgeJobAfter. Once an hour it goes through history: a worker thread finds a slice of old jobs,
 * the gate commits their deletion with whatever else there is, and then the next is sought.
 */
#pragma once

#include "controller/controller.h"

struct purger *purger_new(struct controller *controller);
/* Starts a round if the setting has changed. */
void purger_follow_config(struct purger *purger);
/* Before loop_done(): start nothing more. */
void purger_shut(struct purger *purger);
void purger_free(struct purger *purger);
