#include "client/pace.h"

#include "os/clock.h"

enum {
    REST_PER_WORK = 4
};

/* One slow turn says only that the controller was held up, and must not leave a view stale. */
int64_t pace_rest_ms(struct pace *pace, int64_t began_ms, int64_t least_ms)
{
    int64_t took_ms = clock_steady_ms() - began_ms;
    int64_t usual_ms = MIN(took_ms, pace->last_took_ms);

    pace->last_took_ms = took_ms;
    return MAX(least_ms, REST_PER_WORK * usual_ms);
}
