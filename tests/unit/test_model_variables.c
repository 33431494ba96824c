#include "unit.h"

#include "base/buf.h"
#include "base/env.h"
#include "base/str.h"
#include "model/variables.h"

static void add_grant(struct grants *grants, const char *node, int64_t tasks, const char *cpus)
{
    struct grant *grant = vec_push(grants);

    *grant = (struct grant){str_copy(node), tasks};
    bitmap_parse(&grant->cpus, cpus);
}

static struct job three_nodes(int64_t ntasks)
{
    struct job job = {.id = 7, .spec = {.name = str_copy("train"), .demand.ntasks = ntasks}};

    add_grant(&job.grants, "n1", 2, "0-3");
    add_grant(&job.grants, "n2", 2, "0-3");
    add_grant(&job.grants, "n3", 1, "0-2");
    return job;
}

/* The values of some variables, less their SLURM_, with blanks between. */
static char *values(struct strv *env, const struct variable_facts *facts, const char *names)
{
    AUTO(strv) list = {0};
    struct buf text = {0};

    variables_put(env, facts);
    strv_split(&list, names, " ");
    vec_each (name, &list) {
        AUTO_FREE char *whole = str_format("SLURM_%s", *name);

        buf_separate(&text, " ");
        buf_add_str(&text, env_get(env, whole) ?: "unset");
    }
    return buf_take(&text);
}

static void a_job_lists_its_nodes_with_repeats_folded(void **state)
{
    AUTO(job) job = three_nodes(5);
    AUTO(strv) env = {0};

    assert_text(values(&env, &(struct variable_facts){AUDIENCE_SALLOC, &job},
                       "NODELIST NNODES JOB_CPUS_PER_NODE TASKS_PER_NODE NTASKS PROCID"),
                "n[1-3] 3 4(x2),3 2(x2),1 5 unset");
}

static void tres_per_task_has_the_steps_options_or_else_the_jobs(void **state)
{
    AUTO(job) job = three_nodes(5);
    AUTO(strv) env = {0};
    struct step step = {.spec.demand.cpus_per_task = 1};
    struct variable_facts facts = {AUDIENCE_SALLOC, &job};

    assert_text(values(&env, &facts, "TRES_PER_TASK"), "unset");
    job.spec.demand.gpus_per_task = str_copy("a100:2");
    assert_text(values(&env, &facts, "TRES_PER_TASK"), "gres/gpu:a100=2");
    job.spec.demand.cpus_per_task = 2;
    str_set(&job.spec.demand.gpus_per_task, "1");
    assert_text(values(&env, &facts, "TRES_PER_TASK"), "cpu=2,gres/gpu=1");
    facts = (struct variable_facts){AUDIENCE_TASK, &job, .step = &step, .node = "n1"};
    step.grants = job.grants;
    assert_text(values(&env, &facts, "TRES_PER_TASK"), "cpu=1,gres/gpu=1");
}

static void with_no_count_of_tasks_each_node_offers_what_fits(void **state)
{
    AUTO(job) job = three_nodes(0);
    AUTO(strv) env = {0};
    struct variable_facts facts = {AUDIENCE_SALLOC, &job};

    assert_text(values(&env, &facts, "TASKS_PER_NODE NTASKS"), "4(x2),3 unset");
    job.spec.demand.cpus_per_task = 2;
    assert_text(values(&env, &facts, "TASKS_PER_NODE"), "2(x2),1");
}

static void a_task_knows_its_place_in_its_step(void **state)
{
    AUTO(job) job = three_nodes(5);
    AUTO(step) step = {.spec.demand.distribution = DISTRIBUTION_CYCLIC};
    AUTO(strv) env = {0};
    struct variable_facts facts = {AUDIENCE_TASK, &job, "c", &step, "n3", .rank = 3};

    add_grant(&step.grants, "n2", 2, "0-1");
    add_grant(&step.grants, "n3", 2, "0-2");
    assert_text(values(&env, &facts, "NODEID LOCALID GTIDS CPUS_ON_NODE STEP_NODELIST"),
                "1 1 1,3 3 n[2-3]");
    assert_text(values(&env, &facts, "NNODES JOB_NUM_NODES NTASKS TASKS_PER_NODE"), "2 3 4 2(x2)");
}

static void preserve_keeps_the_jobs_size(void **state)
{
    AUTO(job) job = three_nodes(5);
    AUTO(step) step = {0};
    AUTO(strv) env = {0};

    add_grant(&step.grants, "n2", 1, "0");
    variables_put(&env, &(struct variable_facts){AUDIENCE_SALLOC, &job});
    assert_text(
        values(&env,
               &(struct variable_facts){AUDIENCE_TASK, &job, "c", &step, "n2", .preserve = true},
               "NNODES NTASKS TASKS_PER_NODE STEP_NUM_TASKS STEP_NODELIST"),
        "3 5 2(x2),1 1 n2");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_job_lists_its_nodes_with_repeats_folded),
        cmocka_unit_test(tres_per_task_has_the_steps_options_or_else_the_jobs),
        cmocka_unit_test(with_no_count_of_tasks_each_node_offers_what_fits),
        cmocka_unit_test(a_task_knows_its_place_in_its_step),
        cmocka_unit_test(preserve_keeps_the_jobs_size),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
