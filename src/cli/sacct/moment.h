/* Points in local time, as -S and -E take them. */
#pragma once

#include "base/mem.h"

/*
 * Parses "now[{+|-}COUNT[UNIT]]", or a date, a time of day or both, to a whole second. What is left
 * out is this year, today and midnight.
 */
bool moment_parse(const char *text, int64_t now_ms, int64_t *at_ms);
