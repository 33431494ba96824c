/* The KEY=VALUE words that change an account, a user, a QOS or the cluster. */
#pragma once

#include "cli/sacctmgr/edit.h"

int settings_apply(struct edit *edit, enum entity entity, const struct entry *entry,
                   const struct terms *settings, struct error *err);
/* Adds them to the summary. */
void settings_note(struct edit *edit, const struct terms *settings);
