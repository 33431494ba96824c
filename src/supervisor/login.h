/* --get-user-env: the variables that a user's shell has after logging in. */
#pragma once

#include "base/error.h"
#include "base/strv.h"

/*
 * In the task's own process, as its user. Fills a zeroed `env`. `how` is the option's value,
 * whose time-out replaces `timeout_ms`.
 */
int login_fetch(struct strv *env, const char *how, int64_t timeout_ms, struct error *err);
