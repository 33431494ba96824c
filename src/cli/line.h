/* A command line that no shell has split: a directive, or a line of scontrol's input. */
#pragma once

#include "base/error.h"
#include "base/strv.h"

#define LINE_BLANKS " \t\v\f\r\n"

/* Adds its words, without their quotes and up to any comment. */
int line_split(const char *text, struct strv *words, struct error *err);
