/* Durations and local times as Slurm prints them. */
#pragma once

#include "base/mem.h"

#define SECONDS_UNLIMITED INT64_MAX

/* "5:00", "1:30:00", "2-01:30:00": only the parts that are needed. */
char *times_format_span(int64_t seconds);
/* "00:05:00", "2-01:30:00". */
char *times_format_clock(int64_t seconds);
/* "01:02.345" below an hour, and otherwise as times_format_clock(). */
char *times_format_cpu(int64_t ms);

/* `form` is a value of SLURM_TIME_FORMAT: NULL, "standard", "relative" or a strftime() format. */
char *times_format_stamp(int64_t at_ms, const char *form, int64_t now_ms);
