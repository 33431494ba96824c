/* How long to leave the controller alone between two turns of the same work. */
#pragma once

#include "base/mem.h"

struct pace {
    int64_t last_took_ms;
};

/* After a turn that began then, on the steady clock. Slow work is done less often. */
int64_t pace_rest_ms(struct pace *pace, int64_t began_ms, int64_t least_ms);
