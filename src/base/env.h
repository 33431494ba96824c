/* An environment: a list of "NAME=VALUE". */
#pragma once

#include "base/strv.h"

/* NULL if it is not set. */
const char *env_get(const struct strv *env, const char *name);
/* A NULL value removes the variable. env_move() takes ownership of the value. */
void env_set(struct strv *env, const char *name, const char *value);
void env_move(struct strv *env, const char *name, char *value);
/* "NAME=VALUE" sets a variable, and "NAME" removes it. */
void env_apply(struct strv *env, const char *change);
/* Adds "NAME=VALUE", unless the variable is set. */
void env_offer(struct strv *env, const char *entry);
/* Applies each "NAME=VALUE" of some bytes in which a NUL ends each, as `env -0` prints them. */
void env_unpack(struct strv *env, const char *bytes, size_t length);
