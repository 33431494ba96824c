/* The daemons' log: one time-stamped line per event on standard error. Only programs log. */
#pragma once

#include "base/mem.h"

void log_info(const char *format, ...) PRINTF_LIKE(1, 2);
void log_warning(const char *format, ...) PRINTF_LIKE(1, 2);
void log_error(const char *format, ...) PRINTF_LIKE(1, 2);
