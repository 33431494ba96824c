/*
 * Going on when the database takes nothing more.
 *
 * Once a commit has failed, memory is ahead of the disk. Since nobody has been told of that part,
 * it is dropped as a crash would drop it: the core is made anew from the disk, and stands still.
 * Questions are answered, and all else is refused. When commits work again the core is made anew
 * once more, and each node's hello brings it up to date.
 */
#pragma once

#include "controller/controller.h"
#include "proto/message.h"

/* Both take what they need of the snapshot. It is NULL if the disk cannot even be read. */
void outage_begin(struct controller *controller, const char *cause, struct snapshot *snapshot);
void outage_end(struct controller *controller, struct snapshot *snapshot);

/* Whether a message of this type has no effect on the state, and so can be handled twice. */
bool outage_spares(enum message_type type);
/* Fails if a message of this type cannot be handled now; with EROFS if nothing can be changed. */
int outage_check(const struct controller *controller, enum message_type type, struct error *err);
