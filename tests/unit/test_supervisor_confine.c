#include "unit.h"

#include "supervisor/confine.h"

static struct cgroup step_of(struct cgroup job, int64_t limit_mib)
{
    return confine_name(&(struct plan){.job_cgroup = job, .job_memory.mib = limit_mib});
}

static void on_v1_a_step_is_in_its_job_only_for_memory(void **state)
{
    const struct cgroup job = {"/v2/job", .devices = "/devices/job", .memory = "/memory/job"};
    AUTO(cgroup) limited = step_of(job, 100), unlimited = step_of(job, 0);

    assert_string_equal(limited.unified, "/v2/job/step_0");
    assert_string_equal(limited.devices, "/devices/job.step_0");
    assert_string_equal(limited.memory, "/memory/job/step_0");
    assert_null(unlimited.memory);
}

/* Otherwise a task would leave its fence as it joined its memory limit. */
static void controllers_that_are_mounted_together_get_one_cgroup(void **state)
{
    const struct cgroup job = {
        .devices = "/both/job", .cpuset = "/cpuset/job", .memory = "/both/job"};
    AUTO(cgroup) step = step_of(job, 100);

    assert_string_equal(step.devices, "/both/job/step_0");
    assert_string_equal(step.memory, "/both/job/step_0");
    assert_string_equal(step.cpuset, "/cpuset/job.step_0");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(on_v1_a_step_is_in_its_job_only_for_memory),
        cmocka_unit_test(controllers_that_are_mounted_together_get_one_cgroup),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
