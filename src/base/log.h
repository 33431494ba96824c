/*
 * The daemons' log: one line per event on standard error, with its time, or with its priority if
 * that is systemd's journal. Only programs log.
 */
#pragma once

#include "base/mem.h"

/* From now on, log_detail() is not silent. */
void log_be_verbose(void);

void log_detail(const char *format, ...) PRINTF_LIKE(1, 2);
void log_info(const char *format, ...) PRINTF_LIKE(1, 2);
void log_warning(const char *format, ...) PRINTF_LIKE(1, 2);
void log_error(const char *format, ...) PRINTF_LIKE(1, 2);
