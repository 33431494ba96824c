#pragma once

#include "cli/output/document.h"

/* They read a row's job, and the view's nodes. */
extern const struct key squeue_keys[];
