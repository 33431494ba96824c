/* --constraint: features joined by & (or a comma) and |, from left to right, with parentheses. */
#pragma once

#include "base/error.h"
#include "base/strv.h"

/* Checks the syntax, and lists the features that it names. */
int constraint_parse(const char *constraint, struct strv *names, struct error *err);
/* Whether a node with these features will do. NULL asks for nothing. */
bool constraint_holds(const char *constraint, const struct strv *features);
