/* `berth-sim`: drives the real core through a seeded workload, and checks it after every event. */
#include <inttypes.h>
#include <stdio.h>

#include "base/str.h"
#include "world.h"

#define USAGE                                               \
    "usage: berth-sim DIR SEED stormy EVENTS\n"             \
    "       berth-sim DIR SEED backfill|no-backfill JOBS\n" \
    "DIR is an empty folder for the database. A stormy run has faults, limits and fair share.\n"

static void pass_time(struct world *world, int64_t until_ms)
{
    while (world->now_ms < until_ms)
        world_advance(world, until_ms);
}

static int compare_times(const void *a, const void *b)
{
    int64_t first = *(const int64_t *)a, second = *(const int64_t *)b;

    return (first > second) - (first < second);
}

static void print_waits(const char *name, struct ints *waits_ms)
{
    double sum_ms = 0;

    vec_sort(waits_ms, compare_times);
    vec_each (wait_ms, waits_ms)
        sum_ms += (double)*wait_ms;
    if (waits_ms->count)
        printf("%s_wait_mean_min %.0f\n%s_wait_p95_min %" PRId64 "\n", name,
               sum_ms / (double)waits_ms->count / MINUTE_MS, name,
               waits_ms->items[waits_ms->count * 95 / 100] / MINUTE_MS);
}

static void run(struct world *world, int64_t length)
{
    int64_t start_ms = world->now_ms;

    if (world->is_stormy)
        workload_set_limits(world);
    for (int64_t jobs = 0; (world->is_stormy ? world->events : jobs) < length; jobs++) {
        pass_time(world, world->now_ms + workload_gap_ms(world));
        workload_submit(world);
        world_settle(world);
        if (world->is_stormy) {
            pass_time(world, world->now_ms + chance_below(world, 2) * workload_gap_ms(world) / 4);
            workload_trouble(world);
            world_settle(world);
        }
    }
    printf("gpu_use_percent %.1f\n",
           100 * world->gpu_ms / (double)(world->now_ms - start_ms) / (NODES * GPUS));

    workload_calm(world);
    world_settle(world);
    for (int64_t last_ms = world->now_ms + INT64_C(365) * 24 * 60 * MINUTE_MS; world->live.count;) {
        if (world->now_ms > last_ms)
            world_fail(world, "job %" PRId64 " waits for ever, for %s", world->live.items[0],
                       job_reason(core_job(world->core, world->live.items[0], NULL)));
        world_advance(world, INT64_MAX);
    }
}

int main(int argc, char **argv)
{
    int64_t seed, length;

    if (argc != 5 || !str_to_int(argv[2], 0, INT64_MAX, &seed) ||
        !str_to_int(argv[4], 1, INT64_MAX, &length) ||
        !strv_contains(&(struct strv){(char *[]){"stormy", "backfill", "no-backfill"}, 3},
                       argv[3])) {
        fputs(USAGE, stderr);
        return 2;
    }

    AUTO(world)
    world = {str_equal(argv[3], "stormy"), str_equal(argv[3], "no-backfill"), (uint64_t)seed};
    world_start(&world, argv[1]);
    run(&world, length);
    print_waits("small", &world.waits_ms[0]);
    print_waits("large", &world.waits_ms[1]);
    for (enum state state = STATE_COMPLETED; state < STATE_COUNT; state++)
        printf("%s %" PRId64 "\n", state_names[state], world.seen[state]);
    printf("events %" PRId64 "\ntrace %016" PRIx64 "\n", world.events, world.trace);
    return 0;
}
