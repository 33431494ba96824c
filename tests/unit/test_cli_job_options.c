#include "unit.h"

#include <signal.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/str.h"
#include "cli/submit/inherit.h"
#include "cli/submit/job_options.h"
#include "model/shape.h"

static const struct command_line sbatch = {
    .rows = job_option_rows, .member = FOR_SBATCH, .variable_prefixes = SBATCH_VARIABLES};
static const struct command_line srun = {
    .rows = job_option_rows, .member = FOR_SRUN, .variable_prefixes = SRUN_VARIABLES};

#define IN_JOB "SLURM_JOB_ID=7 SLURM_NNODES=2 SLURM_NTASKS=8 SLURM_NTASKS_PER_NODE=4"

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
    int result = job_options_read(options, line, (int)argv.count, argv.items, &operands, err);
    environ = own;
    return result;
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
    assert_int_equal(shape_totals(demand).cpus, 6);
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

        assert_int_equal(shape_totals(&options.spec.demand).mem_mib, row->mem_mib);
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
        {"", "--ntasks-per-node=2 -n5", 5, 0},
        {"", "-Q -N2 -n1", 1, 1},
        {"SLURM_NTASKS=4", "", 4, 0},
        {"SLURM_NTASKS=4", "--ntasks=2", 2, 0},
        {"SLURM_NTASKS=4", "--ntasks-per-node=1", 1, 0},
        {"SLURM_NTASKS=4 SLURM_NNODES=2", "", 4, 2},
        {"", "-B 2:3:1", 6, 0},
        {IN_JOB, "", 8, 0},
        {IN_JOB, "-n1", 1, 0},
        {IN_JOB, "-N1", 1, 1},
        {IN_JOB, "-w a", 1, 0},
        {IN_JOB, "-G2 --gpus-per-task=1", 2, 0},
        {IN_JOB, "--jobid=9", 1, 0},
    };

    each_row (row, cases) {
        AUTO(job_options) options = options_of(&srun, row->variables, row->flags);

        assert_int_equal(shape_totals(&options.spec.demand).tasks, row->tasks);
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
    assert_int_equal(shape_totals(demand).cpus, 1);
    assert_int_equal(nested.job_id, 0);
}

static void newer_spellings_mean_the_older_ones(void **state)
{
    AUTO(job_options)
    options =
        options_of(&srun, "",
                   "--tres-per-task=cpu=2,gres/gpu:a100=1 --tres-bind=gres/gpu:verbose,closest "
                   "--cpu_bind=none --tasks-per-node=3");

    assert_int_equal(options.spec.demand.cpus_per_task, 2);
    assert_int_equal(options.spec.demand.ntasks_per_node, 3);
    assert_string_equal(options.spec.demand.gpus_per_task, "a100:1");
    assert_string_equal(options.gpu_bind, "verbose,closest");
    assert_string_equal(options.cpu_bind, "none");
}

static void a_hint_gives_way_only_within_its_source(void **state)
{
    static const struct {
        const char *variables, *flags;
        int64_t threads_per_core;
    } cases[] = {
        {"SLURM_HINT=nomultithread", "", 1},
        {"SLURM_HINT=nomultithread", "--threads-per-core=2", 2},
        {"SBATCH_THREADS_PER_CORE=2", "--hint=compute_bound", 1},
        {"SBATCH_THREADS_PER_CORE=1", "--hint=multithread", 0},
        {"", "--ntasks-per-core=1 --hint=nomultithread", 0},
    };

    each_row (row, cases) {
        AUTO(job_options) options = options_of(&sbatch, row->variables, row->flags);

        assert_int_equal(options.spec.demand.threads_per_core, row->threads_per_core);
    }
}

static void a_warning_has_a_signal_a_time_and_a_target(void **state)
{
    static const struct {
        const char *flags;
        struct warning warning;
    } cases[] = {
        {"--signal=USR1", {SIGUSR1, 60}}, {"--signal=B:sigusr2@90", {SIGUSR2, 90, true}},
        {"--signal=R:2@0", {SIGINT, 0}},  {"--signal=RB:BUS@5", {SIGBUS, 5, true}},
        {"--signal=BUS", {SIGBUS, 60}},
    };

    each_row (row, cases) {
        AUTO(job_options) options = options_of(&sbatch, "", row->flags);
        const struct warning *warning = &options.spec.warning;

        assert_int_equal(warning->signal, row->warning.signal);
        assert_int_equal(warning->before_s, row->warning.before_s);
        assert_int_equal(warning->batch, row->warning.batch);
    }
}

static void a_host_file_names_a_node_for_each_task(void **state)
{
    static const char text[] = "b # first\n\na*2,c[1-2]\n";
    AUTO_CLOSE int fd = memfd_create("hosts", MFD_CLOEXEC);
    AUTO_FREE char *variables = str_format(IN_JOB " SLURM_HOSTFILE=/proc/self/fd/%d", fd);

    assert_int_equal(write(fd, text, strlen(text)), strlen(text));
    AUTO(job_options) options = options_of(&srun, variables, "");

    assert_string_equal(options.spec.demand.nodelist, "b,a,a,c[1-2]");
    assert_int_equal(options.spec.demand.distribution, DISTRIBUTION_ARBITRARY);
    assert_int_equal(shape_totals(&options.spec.demand).tasks, 5);

    AUTO(job_options) fewer = options_of(&srun, variables, "-n2");
    assert_string_equal(fewer.spec.demand.nodelist, "b,a");
}

static void exclusive_is_about_nodes_or_in_a_step_about_cpus(void **state)
{
    AUTO(job_options) job = options_of(&srun, "SLURM_EXCLUSIVE=", "");
    AUTO(job_options) step = options_of(&srun, IN_JOB, "--exclusive");

    assert_true(job.spec.demand.exclusive == EXCLUSIVE_NODE && !job.exact);
    assert_true(step.spec.demand.exclusive == EXCLUSIVE_NO && step.exact);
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
        {&sbatch, "SBATCH_CONTAINER=x", "", "--container is not supported"},
        {&srun, "SLURM_CPU_FREQ_REQ=high", "", "--cpu-freq is not supported"},
        {&sbatch, "", "-a 1-3%x", "Invalid job array specification"},
        {&sbatch, "", "-a ,", "Invalid job array specification"},
        {&sbatch, "", "--signal=USR1@65536", "Invalid --signal specification"},
        {&sbatch, "", "--nice=2147483646", "Invalid --nice value"},
        {&sbatch, "", "--priority=-1", "Priority must be >= 0"},
        {&sbatch, "", "--mail-type=begin,x", "Invalid --mail-type specification"},
        {&sbatch, "", "-m plane", "Invalid --distribution specification"},
        {&sbatch, "", "-m block:x", "Invalid --distribution specification"},
        {&sbatch, "", "-m arbitrary", "you need to specify a nodelist"},
        {&sbatch, "", "-w /dev/null", "Hostlist is empty!"},
        {&sbatch, "", "-F /nonexistent", "Invalid --nodefile node file"},
        {&sbatch, "", "-B 1:x", "\"x\" for second arg of -B"},
        {&sbatch, "", "--hint=x", "unrecognized --hint argument"},
        {&sbatch, "", "--tres-per-task=license/a=1", "other resources are not supported"},
        {&sbatch, "", "--ntasks-per-gpu=1 --gpus-per-task=1", "mutually exclusive"},
        {&sbatch, "", "--mem-per-gpu=1", "did not request any GPU"},
        {&sbatch, "", "-Qv", "don't specify both"},
        {&srun, "", "--signal=B:USR1", "B: is for a batch shell"},
        {&srun, "", "-r1", "--relative option invalid for job allocation"},
        {&srun, "", "--wrap=true", "unrecognized option '--wrap=true'"},
        {&srun, "", "-Z", "--no-allocate is not supported"},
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
    inherit_capture(&plain, &(struct job_options){0}, FOR_SBATCH, NULL);
    setenv("SLURM_UMASK", "077", true);
    inherit_capture(&masked, &(struct job_options){0}, FOR_SBATCH, NULL);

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
        cmocka_unit_test(newer_spellings_mean_the_older_ones),
        cmocka_unit_test(a_hint_gives_way_only_within_its_source),
        cmocka_unit_test(a_warning_has_a_signal_a_time_and_a_target),
        cmocka_unit_test(a_host_file_names_a_node_for_each_task),
        cmocka_unit_test(exclusive_is_about_nodes_or_in_a_step_about_cpus),
        cmocka_unit_test(the_work_directory_is_absolute),
        cmocka_unit_test(mistakes_are_refused),
        cmocka_unit_test(no_letter_has_two_meanings),
        cmocka_unit_test(a_payload_takes_after_its_process),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
