/*
 * A passing line on the terminal, which says what a command is waiting for. Scripts never see it:
 * it needs standard error to be a terminal, and the command to be in the foreground there.
 */
#pragma once

#include "base/mem.h"

struct progress {
    int64_t start_ms; /* on the steady clock; 0 if nothing is to be shown */
    bool is_shown;
    /* For progress_show_job(): */
    char *news;
    int64_t ask_ms;
};

struct progress progress_start(bool wanted);
/* Draws the line, once the wait has lasted a second. Returns when to draw it again, for poll(). */
int progress_show(struct progress *progress, const char *format, ...) PRINTF_LIKE(2, 3);
/* The same, with the reason and the likely start of a job that waits. */
int progress_show_job(struct progress *progress, int64_t job_id);
/* Call it before anything else is printed. */
void progress_clear(struct progress *progress);
void progress_done(struct progress *progress);
