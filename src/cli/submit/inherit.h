/* What a job takes over from the command that submits it. */
#pragma once

#include "model/job.h"

/* Adds this process's environment, umask and soft resource limits. */
void payload_capture(struct payload *payload);
