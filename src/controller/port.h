/* The TCP port that other hosts join at, and the addresses that go with it. */
#pragma once

#include "controller/controller.h"
#include "net/hub.h"
#include "net/keys.h"

/* Sets `controller->port`, which has to be freed even if this fails. */
int port_start(struct controller *controller, struct hub *hub, struct error *err);
void port_free(struct port *port);

/* Opens it if the configuration now calls for one. It stays open until the controller stops. */
void port_follow_config(struct port *port);

/* The numeric address at which other hosts reach this one; NULL while there is no port. */
const char *port_own_address(const struct port *port);
/* A host has connected to this address. Returns whether that has changed the one above. */
bool port_note_reached(struct port *port, const char *address);

/* Fills all but the secret key. `host`, if it is not NULL, replaces what we would choose. */
int port_fill_ticket(const struct port *port, const char *host, struct ticket *ticket,
                     struct error *err);
