/* What an agent's first words are held to. */
#pragma once

#include "core/core.h"
#include "proto/message.h"

int greeting_check(const struct join *join, struct error *err);

/*
 * The name of the agent that has this key, or on the controller's host, where the key is NULL, that
 * has asked for this one. A reload can change it. NULL, with the reason, if it may have none.
 */
const char *greeting_rightful_name(const struct core *core, const char *key, const char *asked,
                                   struct error *err);
