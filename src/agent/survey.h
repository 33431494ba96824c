/* Keeps a probe watching the hardware, and holds what it has found. Never waits for it. */
#pragma once

#include <uv.h>

#include "base/error.h"
#include "model/config.h"
#include "model/gpu_use.h"

/* They are always called from the loop. */
struct survey_handlers {
    void (*changed)(void *owner); /* any of the answers below has */
    void (*sampled)(void *owner, const struct gpu_samples *samples);
};

struct survey *survey_new(uv_loop_t *loop, const char *spool_dir,
                          const struct survey_handlers *handlers, void *owner);
/* After loop_done(). */
void survey_free(struct survey *survey);

/*
 * Starts the probe, or replaces one that runs in another mode. The earlier result stands until the
 * new probe has answered.
 */
int survey_watch(struct survey *survey, enum autodetect mode, struct error *err);

/* Replaces the probe in any case, so that a driver's new library is loaded. */
int survey_renew(struct survey *survey, struct error *err);

/* The machine is known, and the present mode's probe has either answered or missed its deadline. */
bool survey_is_presentable(const struct survey *survey);
/* False while more GPUs may turn up: the probe has not answered, or the driver is not loaded. */
bool survey_is_complete(const struct survey *survey);
/* Why not even the CPUs are known, or NULL. */
const char *survey_failure(const struct survey *survey);

const struct machine *survey_machine(const struct survey *survey);
/* With the health rules applied. */
const struct gpu_survey *survey_gpus(const struct survey *survey);

/* An admin's command: lifts a withdrawal for a hardware error or for flapping. */
void survey_resume_gpu(struct survey *survey, const char *uuid);
