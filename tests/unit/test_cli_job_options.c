#include "unit.h"

#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

#include "cli/submit/inherit.h"
#include "cli/submit/job_options.h"

static const struct command_line sbatch = {
    .rows = job_option_rows, .member = FOR_SBATCH, .variable_prefixes = SBATCH_VARIABLES};
static const struct command_line srun = {
    .rows = job_option_rows, .member = FOR_SRUN, .variable_prefixes = SRUN_VARIABLES};

/* Both strings are blank-separated lists. */
static int parse(const struct command_line *line, const char *variables, const char *flags,
                 struct job_options *options, struct error *err)
{
    AUTO(strv) settings = {0}, argv = {0}, operands = {0};

    strv_split(&settings, variables, " ");
    strv_add(&argv, "command");
    strv_split(&argv, flags, " ");

    char **own = environ;
    environ = settings.items;
    int result = options_from_environment(line, options, err);
    environ = own;

    if (result < 0 || job_options_next_source(options, err) < 0 ||
        options_parse(line, (int)argv.count, argv.items, options, &operands, err) < 0)
        return -1;
    return job_options_finish(options, err);
}

static struct job_options options_of(const struct command_line *line, const char *variables,
                                     const char *flags)
{
    struct job_options options = {0};

    assert_int_equal(parse(line, variables, flags, &options, NULL), 0);
    return options;
}

static void flags_fill_the_spec(void **state)
{
    AUTO(job_options)
    options =
        options_of(&sbatch, "",
                   "-HWJ a -n2 --cpus-per-t=3 -N1-4 -t 1:30 --mem 2G --gres=gpu:1 --gres=gpu:2 "
                   "-G 2 --open-mode=append --no-requeue");
    const struct demand *demand = &options.spec.demand;

    assert_true(options.hold && options.wait && options.spec.append && options.spec.no_requeue);
    assert_string_equal(options.spec.name, "a");
    assert_int_equal(options.spec.time_limit_min, 2);
    assert_int_equal(demand->nodes, 1);
    assert_int_equal(demand_cpus(demand), 6);
    assert_int_equal(demand->mem_mib, 2048);
    assert_string_equal(demand->gres, "gpu:2");
    assert_string_equal(demand->gpus, "2");
}

static void memory_options_replace_those_of_an_earlier_source(void **state)
{
    static const struct {
        const char *variables, *flags;
        int64_t mem_mib;
    } cases[] = {
        {"SBATCH_MEM_PER_NODE=1G", "-c2 --mem-per-cpu=5", 10},
        {"SBATCH_MEM_PER_CPU=1G", "-c2 --mem=5", 5},
        {"", "--mem=0", MEM_ALL},
        {"", "--mem-per-cpu=0", MEM_ALL},
    };

    each_row (row, cases) {
        AUTO(job_options) options = options_of(&sbatch, row->variables, row->flags);

        assert_int_equal(demand_mem_mib(&options.spec.demand), row->mem_mib);
    }
}

static void tasks_and_nodes_agree(void **state)
{
    static const struct {
        const char *variables, *flags;
        int64_t tasks, nodes;
    } cases[] = {
        {"", "--ntasks-per-node=3", 3, 0},
        {"", "--ntasks-per-node=4 -n2", 2, 0},
        {"", "--ntasks-per-node=2 -n5", 5, 3},
        {"", "-Q -N2 -n1", 1, 1},
        {"SLURM_NTASKS=4", "", 4, 0},
        {"SLURM_NTASKS=4", "--ntasks=2", 2, 0},
        {"SLURM_NTASKS=4", "--ntasks-per-node=1", 1, 0},
    };

    each_row (row, cases) {
        AUTO(job_options) options = options_of(&srun, row->variables, row->flags);

        assert_int_equal(demand_tasks(&options.spec.demand), row->tasks);
        assert_int_equal(options.spec.demand.nodes, row->nodes);
    }
}

static void a_jobs_own_variables_ask_for_nothing(void **state)
{
    const char *job = "SLURM_JOB_ID=7 SLURM_JOB_NAME=a SLURM_GPUS=1 SLURM_MEM_PER_NODE=1 "
                      "SLURM_NNODES=1 SLURM_CPUS_PER_TASK=2 SLURM_NTASKS_PER_NODE=2";
    AUTO(job_options) step = options_of(&srun, job, ""), nested = options_of(&sbatch, job, "");
    const struct demand *demand = &step.spec.demand;

    assert_int_equal(step.job_id, 7);
    assert_true(!step.spec.name && !demand->gpus && !demand->mem_mib && !demand->nodes);
    assert_int_equal(demand_cpus(demand), 1);
    assert_int_equal(nested.job_id, 0);
}

static void the_work_directory_is_absolute(void **state)
{
    assert_int_equal(chdir("/dev"), 0);
    AUTO(job_options) plain = options_of(&sbatch, "", ""), moved = options_of(&sbatch, "", "-D a");

    assert_string_equal(plain.spec.work_dir, "/dev");
    assert_string_equal(moved.spec.work_dir, "/dev/a");
    assert_string_equal(moved.spec.submit_dir, "/dev");
}

static void mistakes_are_refused(void **state)
{
    static const struct {
        const struct command_line *line;
        const char *variables, *flags, *complaint;
    } cases[] = {
        {&sbatch, "", "-n0", "Invalid numeric value \"0\" for --ntasks."},
        {&sbatch, "", "-N 2-1", "Maximum node count 1 is less than minimum node count 2"},
        {&sbatch, "", "--mem=1 --mem-per-cpu=1", "mutually exclusive"},
        {&sbatch, "", "--open-mode=", "Invalid --open-mode specification"},
        {&sbatch, "", "--me=1", "option '--me=1' is ambiguous"},
        {&sbatch, "", "--hold=1", "option '--hold' doesn't allow an argument"},
        {&sbatch, "", "--time", "option '--time' requires an argument"},
        {&sbatch, "", "-l", "invalid option -- 'l'"},
        {&sbatch, "SBATCH_TIMELIMIT=x", "", "environment variable SBATCH_TIMELIMIT"},
        {&sbatch, "SBATCH_QOS=high", "", "--qos is not supported"},
        {&srun, "SLURM_QOS=high", "", "--qos is not supported"},
        {&srun, "", "--wrap=true", "unrecognized option '--wrap=true'"},
        {&srun, "", "-W 5", "--wait is not supported"},
    };

    each_row (row, cases) {
        AUTO(job_options) options = {0};
        AUTO(error) err = {0};

        assert_int_equal(parse(row->line, row->variables, row->flags, &options, &err), -1);
        assert_contains(err.text, row->complaint);
    }
}

static void no_letter_has_two_meanings(void **state)
{
    for (const struct option_row *a = job_option_rows; a->name; a++)
        for (const struct option_row *b = a + 1; b->name; b++)
            if (a->letter && a->letter == b->letter)
                assert_int_equal((a->only ?: ~0U) & (b->only ?: ~0U), 0);
}

static void a_payload_takes_after_its_process(void **state)
{
    AUTO(payload) plain = {0}, masked = {0};
    struct rlimit files;

    assert_int_equal(getrlimit(RLIMIT_NOFILE, &files), 0);
    files.rlim_cur = 99;
    assert_int_equal(setrlimit(RLIMIT_NOFILE, &files), 0);
    umask(027);
    payload_capture(&plain);
    setenv("SLURM_UMASK", "077", true);
    payload_capture(&masked);

    assert_int_equal(plain.limits.items[RLIMIT_NOFILE], 99);
    assert_int_equal(plain.umask, 027);
    assert_int_equal(masked.umask, 077);
    assert_true(strv_contains(&masked.env, "SLURM_UMASK=077"));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(flags_fill_the_spec),
        cmocka_unit_test(memory_options_replace_those_of_an_earlier_source),
        cmocka_unit_test(tasks_and_nodes_agree),
        cmocka_unit_test(a_jobs_own_variables_ask_for_nothing),
        cmocka_unit_test(the_work_directory_is_absolute),
        cmocka_unit_test(mistakes_are_refused),
        cmocka_unit_test(no_letter_has_two_meanings),
        cmocka_unit_test(a_payload_takes_after_its_process),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
