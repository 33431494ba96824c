/* The probe's --watch: looks again and again, and helps NVIDIA's driver along. */
#pragma once

#include "base/error.h"
#include "probe/finder.h"

/*
 * Sends a GPU_SURVEY at once, after each change, and in answer to any byte that it receives, which
 * is how it shows that it is alive. `with_samples`, it sends GPU_SAMPLES after each look. Returns
 * when the channel closes.
 */
void watch_run(struct finder *finder, int channel_fd, bool with_samples);
