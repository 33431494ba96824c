/* What a node's word about its GPUs does to jobs. */
#include "cluster.h"

enum {
    MINUTE_MS = 60 * 1000
};

static struct cluster cluster_with_memory(void)
{
    struct cluster cluster = cluster_of(4, 2);

    vec_each (gpu, &cluster.node.inventory.gpus)
        gpu->mem_mib = 16384;
    say_hello(&cluster);
    return cluster;
}

/* After so long, the first GPU has been idle for that long. `share` may be NULL. */
static void tell(struct cluster *cluster, int64_t after_min, int64_t idle_min,
                 struct share_news *share)
{
    struct gpu_idleness gpu = {"GPU-0", idle_min * MINUTE_MS};

    cluster->now_ms += after_min * MINUTE_MS;
    core_gpu_news(cluster->core, "n1", &(struct gpu_news){{&gpu, 1}, {share, share != NULL}},
                  cluster->now_ms);
    settle(cluster);
}

static int64_t idle_since(const struct cluster *cluster, int64_t id)
{
    return job_of(cluster, id)->grants.items->gpu_state.idle_since_ms;
}

static void idleness_counts_from_the_jobs_start_and_only_where_it_is_watched(void **state)
{
    AUTO(cluster) cluster = cluster_with_memory();
    int64_t watched = submit(&cluster, (struct demand){.gpus = "1"});
    int64_t unwatched = submit(&cluster, (struct demand){.gres = "gpumem:1G"});

    tell(&cluster, 29, 500, NULL);
    assert_int_equal(idle_since(&cluster, watched), 0);
    tell(&cluster, 1, 501, NULL);
    assert_int_equal(idle_since(&cluster, watched), job_of(&cluster, watched)->start_ms);
    assert_int_equal(idle_since(&cluster, unwatched), 0);
}

static void a_share_with_no_step_is_idle_on_a_busy_gpu(void **state)
{
    AUTO(cluster) cluster = cluster_with_memory();
    int64_t id = submit(&cluster, (struct demand){.gres = "gpumem:1G"});

    tell(&cluster, 40, 0, &(struct share_news){id});
    tell(&cluster, 29, 0, NULL);
    assert_int_equal(idle_since(&cluster, id), 0);
    tell(&cluster, 1, 0, NULL);
    assert_int_equal(idle_since(&cluster, id), cluster.now_ms - INT64_C(30) * MINUTE_MS);
}

static void an_excess_ends_only_the_attempt_that_it_is_about(void **state)
{
    AUTO(cluster) cluster = cluster_with_memory();
    int64_t id = submit(&cluster, (struct demand){.gres = "gpumem:1G"});

    tell(&cluster, 0, 0, &(struct share_news){id, 1, .excess_mib = 2000});
    assert_state(&cluster, id, RUNNING);
    tell(&cluster, 0, 0, &(struct share_news){id, 0, .excess_mib = 2000});
    end_job(&cluster, id, STATE_CANCELLED);
    assert_state(&cluster, id, OUT_OF_MEMORY);
    assert_contains(job_of(&cluster, id)->failure,
                    "2000 MiB of GPU memory on n1, and its share is 1024");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(idleness_counts_from_the_jobs_start_and_only_where_it_is_watched),
        cmocka_unit_test(a_share_with_no_step_is_idle_on_a_busy_gpu),
        cmocka_unit_test(an_excess_ends_only_the_attempt_that_it_is_about),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
