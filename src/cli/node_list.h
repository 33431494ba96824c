/* Nodes as -w and -x name them: ranges, NAME*COUNT for a repeated name, or a file of those. */
#pragma once

#include "base/error.h"
#include "base/strv.h"

/* Adds the names in order. With a slash, `text` is a file's path; there `#` starts a comment. */
int node_list_parse(struct strv *names, const char *text, struct error *err);
