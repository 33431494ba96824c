/* The two forms in which every user may read the configuration. Neither holds a secret. */
#pragma once

#include "conf/keys.h"
#include "model/config.h"

/* Fills config->listing and config->text, from its settings and the files' statements. */
void listing_fill(struct config *config, const struct statements *slurm,
                  const struct statements *cgroup, const struct strv *waivers);
