/* A few bytes of JSON can take hundreds once they are parsed, so a stranger's is measured first. */
#pragma once

#include "base/error.h"

/* Holds a message's JSON to the bounds on its size, values and depth. It may be malformed.
 */
int extent_check(const char *text, size_t length, struct error *err);
