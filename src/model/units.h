/* Times and sizes as Slurm's users write and read them. */
#pragma once

#include "base/mem.h"

/*
 * Parses MIN, MIN:SEC, H:MIN:SEC, D-H, D-H:MIN or D-H:MIN:SEC, rounding up to whole minutes.
 * Zero, -1, "infinite" and "unlimited" give 0.
 */
bool units_parse_time_limit(const char *text, int64_t *minutes);
/* The same forms, to the second. */
bool units_parse_seconds(const char *text, int64_t *total);
/* "00:05:00", "2-01:30:00". */
char *units_format_clock(int64_t seconds);

/* Parses a size in MiB, or with a suffix of K, M, G, T or P and an optional B, rounding up. */
bool units_parse_mib(const char *text, int64_t *mib);

/* Parses an amount of a generic resource. K, M, G, T and P are powers of 1024. */
bool units_parse_count(const char *text, int64_t *count);

/* In the largest unit that holds it exactly: "1536M", "2G". */
char *units_format_mib(int64_t mib);
