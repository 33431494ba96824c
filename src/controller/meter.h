/* Times the controller's work, and keeps the figures that sdiag shows. */
#pragma once

#include "controller/controller.h"
#include "proto/message.h"

struct meter {
    struct statistics figures; /* without the job counts, which are the core's */
    uv_prepare_t each_turn;
    int64_t busy_us; /* on a clock that stands while the loop waits, at the end of the last turn */
};

struct meter *meter_new(uv_loop_t *loop, int64_t now_ms);
void meter_free(struct meter *meter);

void meter_add_request(struct meter *meter, enum message_type type, struct caller caller,
                       int64_t took_us);
/* Under PrivateData, it tells of no user but the caller. */
struct statistics meter_read(const struct meter *meter, const struct core *core,
                             struct caller caller, int64_t now_ms);
void meter_reset(struct meter *meter, struct core *core, int64_t now_ms);
