/* Making the files describe the GPUs that this machine has. */
#pragma once

#include "doctor/site.h"

/* Adds to the item of Gres= for GPUs of this type, which may be NULL. */
void refit_tally(struct gres_specs *gpus, const char *type, int64_t count);
/* The GPUs of the node's Gres=; "" if it has none. */
char *refit_expected(const struct node_config *node);
/* The value of the node's Gres=, with these in place of its GPUs. */
char *refit_gres(const struct node_config *node, const struct gres_specs *gpus);

/*
 * Gives the finding the lines for this machine: as edits where they concern no other node, and
 * otherwise as advice. False if there is nothing to go by: no GPU, or one that cannot be described.
 */
bool refit_to_machine(struct site *site, struct diagnosis *diagnosis);
