/* Points in local time, as --begin and sacct's -S and -E take them. */
#pragma once

#include "base/mem.h"

/*
 * Parses "now[{+|-}COUNT[UNIT]]", or a date, a time of day or both, to a whole second. What is left
 * out is this year, today and midnight.
 */
bool moment_parse(const char *text, int64_t now_ms, int64_t *at_ms);
/* The same, but a time of day that has passed is tomorrow's, and such a date is next year's. */
bool moment_parse_ahead(const char *text, int64_t now_ms, int64_t *at_ms);
