#include "controller/meter.h"

#include "base/str.h"
#include "os/clock.h"

enum {
    USERS_MAX = 1000 /* a login host can name any number of them */
};

static int64_t busy_us(uv_loop_t *loop)
{
    return clock_steady_us() - (int64_t)(uv_metrics_idle_time(loop) / 1000);
}

static void on_turn(uv_prepare_t *prepare)
{
    struct meter *meter = prepare->data;
    int64_t before_us = meter->busy_us;

    meter->busy_us = busy_us(prepare->loop);
    if (before_us)
        timing_add(&meter->figures.loop, meter->busy_us - before_us);
}

struct meter *meter_new(uv_loop_t *loop, int64_t now_ms)
{
    struct meter *meter = mem_zeroed(sizeof *meter);

    meter->figures.since_ms = now_ms;
    uv_loop_configure(loop, UV_METRICS_IDLE_TIME);
    uv_prepare_init(loop, &meter->each_turn);
    meter->each_turn.data = meter;
    uv_prepare_start(&meter->each_turn, on_turn);
    return meter;
}

void meter_free(struct meter *meter)
{
    if (meter)
        statistics_done(&meter->figures);
    free(meter);
}

static struct timing *timing_of_type(struct request_timings *all, const char *type)
{
    size_t place = vec_search(each, all, strcmp(each->type, type) >= 0);

    if (place == all->count || !str_equal(all->items[place].type, type))
        vec_insert(all, place)->type = str_copy(type);
    return &all->items[place].timing;
}

/* NULL if there is no room for another. */
static struct timing *timing_of_user(struct request_timings *all, int64_t uid)
{
    size_t place = vec_search(each, all, each->uid >= uid);

    if (place == all->count || all->items[place].uid != uid) {
        if (all->count == USERS_MAX)
            return NULL;
        vec_insert(all, place)->uid = uid;
    }
    return &all->items[place].timing;
}

void meter_add_request(struct meter *meter, enum message_type type, struct caller caller,
                       int64_t took_us)
{
    struct timing *users = timing_of_user(&meter->figures.by_user, caller.uid);

    timing_add(timing_of_type(&meter->figures.by_type, message_name(type)), took_us);
    if (users)
        timing_add(users, took_us);
}

struct statistics meter_read(const struct meter *meter, const struct core *core,
                             struct caller caller, int64_t now_ms)
{
    struct statistics seen = meter->figures;
    struct request_timing *users = seen.by_user.items;

    seen.now_ms = now_ms;
    seen.jobs = core_job_counts(core);
    if (!core_may_see(core, caller, PRIVATE_JOBS) ||
        !core_may_see(core, caller, PRIVATE_ACCOUNTS)) {
        seen.by_user = (struct request_timings){0};
        for (size_t i = 0; i < meter->figures.by_user.count; i++)
            if (users[i].uid == caller.uid)
                seen.by_user = (struct request_timings){&users[i], 1};
    }
    return statistics_copy(&seen);
}

void meter_reset(struct meter *meter, struct core *core, int64_t now_ms)
{
    int64_t backfilled = meter->figures.backfilled_before + core_job_counts(core).backfilled;

    core_reset_job_counts(core);
    statistics_done(&meter->figures);
    meter->figures.since_ms = now_ms;
    meter->figures.backfilled_before = backfilled;
}
