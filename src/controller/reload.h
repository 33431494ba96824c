/* Reading the configuration again, on `scontrol reconfigure` or SIGHUP: all of it, or none. */
#pragma once

#include "controller/controller.h"

struct reload *reload_new(struct controller *controller);
/* Before loop_done(). */
void reload_shut(struct reload *reload);
void reload_free(struct reload *reload);

/* Answers the client once the nodes have taken on the new configuration, or with its errors. */
void reload_ask(struct reload *reload, int64_t client_id);
/* Call it whenever a node may have caught up. */
void reload_check_nodes(struct reload *reload);
