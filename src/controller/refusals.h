/* The log of hosts that were refused. They try again and again, and anyone can, so it is rationed.
 */
#pragma once

#include "base/strv.h"

struct refusals {
    struct strv logged; /* in this period */
    int64_t period_end_ms;
};

/* `address` may be NULL. */
void refusals_log(struct refusals *refusals, const char *address, const char *why);
void refusals_done(struct refusals *refusals);
