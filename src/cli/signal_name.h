/* Signals as users name them. */
#pragma once

#include "base/error.h"

/* Takes a name in either case, with or without SIG, or a number. */
int signal_name_parse(const char *text, int64_t *number, struct error *err);
