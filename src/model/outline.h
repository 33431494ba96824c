/*
 * A launch tells its node what all the others were granted, but without their GPUs and resources.
 * Neighbours that have the same are folded into one grant, whose `node` is a host list; otherwise a
 * step's launches together would grow with the square of its nodes.
 */
#pragma once

#include "base/error.h"
#include "model/resources.h"

/* Empty for a single grant. */
struct grants outline_fold(const struct grants *grants);
/* What a launch carries: the node's own grant, and then the outline. */
struct grants outline_with(const struct grants *outline, const struct grant *own);
/* Turns that into one grant for each node again. */
int outline_unfold(struct grants *grants, struct error *err);
