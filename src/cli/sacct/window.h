/* The stretch of time that sacct reports on, and what it means for a job to be in it. */
#pragma once

#include "cli/output/selection.h"

struct window {
    int64_t since_ms; /* both ends are part of it */
    int64_t until_ms;
};

/* From -S and -E, each of which may be NULL. Their defaults depend on -j and -s. */
int window_parse(struct window *window, const char *since, const char *until,
                 const struct selection *selection, int64_t now_ms, struct error *err);

/* With -s: whether the job was in one of those states at some time in the window. */
bool window_has_job(const struct window *window, const struct selection *selection,
                    const struct job *job);
bool window_has_step(const struct window *window, const struct step *step);

/* Cuts a run to the window. One that goes on then ends with the window, or now. */
void window_clip(const struct window *window, int64_t now_ms, int64_t *start_ms, int64_t *end_ms);
