/* Keeps a probe watching the hardware, and holds what it has found. Never waits for it. */
#pragma once

#include <uv.h>

#include "base/error.h"
#include "model/config.h"
#include "model/hardware.h"

/* `changed` is called, always from the loop, when any of the answers below has changed. */
struct survey *survey_new(uv_loop_t *loop, const char *spool_dir, void (*changed)(void *owner),
                          void *owner);
/* After loop_done(). */
void survey_free(struct survey *survey);

/*
 * Starts the probe, or replaces one that runs in another mode. The earlier result stands until the
 * new probe has answered.
 */
int survey_watch(struct survey *survey, enum autodetect mode, struct error *err);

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
