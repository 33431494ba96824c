/* Lists of node names on a command line. */
#pragma once

#include "base/error.h"
#include "base/strv.h"

/* Adds the names of a plain list. A range in brackets is refused, with ENOTSUP. */
int hosts_split(struct strv *names, const char *list, struct error *err);
