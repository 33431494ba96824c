/* The three forms of the result, on standard output. */
#pragma once

#include "doctor/site.h"

void print_text(struct site *site);
/* docs/doctor.md promises this shape. */
void print_json(const struct site *site);
/* For `patch -p1`. What it leaves out is told on standard error. */
void print_diff(const struct site *site);
