#include "cli/submit/job_options.h"

#include <errno.h>
#include <inttypes.h>

#include "base/str.h"
#include "cli/clusters.h"
#include "cli/say.h"
#include "cli/submit/ask.h"
#include "cli/submit/combine.h"
#include "os/file.h"
#include "os/host.h"

enum {
    SUBMIT_LINE_MAX_BYTES = 4096 /* it is only shown, so a long --wrap is no reason to refuse */
};

/*
 * In these a job describes itself. Within it they ask srun for nothing: a step takes from its job
 * whatever it leaves out, which cannot contradict a flag as these might.
 */
static const char *const describe_a_job[] = {
    "SLURM_CPUS_PER_GPU",
    "SLURM_CPUS_PER_TASK",
    "SLURM_GPUS",
    "SLURM_GPUS_PER_NODE",
    "SLURM_GPUS_PER_SOCKET",
    "SLURM_GPUS_PER_TASK",
    "SLURM_JOB_NAME",
    "SLURM_JOB_NUM_NODES",
    "SLURM_MEM_PER_CPU",
    "SLURM_MEM_PER_GPU",
    "SLURM_MEM_PER_NODE",
    "SLURM_NNODES",
    "SLURM_NTASKS_PER_CORE",
    "SLURM_NTASKS_PER_GPU",
    "SLURM_NTASKS_PER_NODE",
    "SLURM_NTASKS_PER_SOCKET",
    "SLURM_THREADS_PER_CORE",
    "SLURM_TRES_PER_TASK",
    NULL,
};

static const char *const only_for_steps[] = {"SLURM_STEP_GRES", NULL};

void job_options_note(void *target, const struct option_row *row, const char *value)
{
    struct job_options *options = target;
    AUTO_FREE char *label = str_format("%-20s: ", row->name);

    vec_each (given, &options->given) {
        if (str_after(*given, label)) {
            str_move(given, str_format("%s%s", label, value ?: "set"));
            return;
        }
    }
    strv_addf(&options->given, "%s%s", label, value ?: "set");
}

static void list_given(const struct job_options *options)
{
    say("defined options\n-------------------- --------------------");
    vec_each (given, &options->given)
        say("%s", *given);
    say("-------------------- --------------------\nend of defined options");
}

/* Options that exclude each other within one source replace each other across sources. */
static int end_source(struct job_options *options, struct error *err)
{
    struct rivals memory = TAKE(options->memory_options), cpus = TAKE(options->cpu_options),
                  threads = TAKE(options->thread_options);

    if (memory.other)
        return error_set(err, OPTIONS_CLASH,
                         "--mem, --mem-per-cpu, and --mem-per-gpu are mutually exclusive.\n"
                         "Both %s and %s were given; keep one of them.",
                         memory.first, memory.other);
    if (cpus.other)
        return error_set(err, OPTION_MISUSED,
                         "--cpus-per-gpu is mutually exclusive with --cpus-per-task\n"
                         "Keep one of them.");
    if (str_equal(threads.first, "--hint") && !threads.other)
        ask_follow_hint(options);
    else if (threads.first)
        free(TAKE(options->hint));
    return 0;
}

static int describe_origin(struct job_spec *spec, char **argv, struct error *err)
{
    AUTO(strv) words = {0};

    strv_add_all(&words, argv);
    str_move(&spec->submit_line, strv_join(&words, " "));
    if (strlen(spec->submit_line) > SUBMIT_LINE_MAX_BYTES)
        spec->submit_line[SUBMIT_LINE_MAX_BYTES] = '\0';
    str_move(&spec->submit_host, host_short_name());
    str_move(&spec->submit_dir, file_absolute(".", err));
    if (!spec->submit_dir)
        return -1;
    str_move(&spec->work_dir, file_absolute(spec->work_dir ?: spec->submit_dir, err));
    return spec->work_dir ? 0 : -1;
}

static int confirm_cluster(struct job_options *options, struct error *err)
{
    AUTO(client) client = client_open(NULL);

    if (clusters_confirm(&client, &options->clusters, err) < 0)
        return error_set(err, OPTION_MISUSED, "%s", err->text);
    return 0;
}

/* As in Slurm, a flag clashes with a directive as it does with another flag. */
static int read_variables(struct job_options *options, const struct command_line *line,
                          struct error *err)
{
    struct rivals memory = options->memory_options, cpus = options->cpu_options;

    if (end_source(options, err) < 0 || options_from_environment(line, options, err) < 0 ||
        end_source(options, err) < 0)
        return -1;
    options->memory_options = memory;
    options->cpu_options = cpus;
    return 0;
}

int job_options_read(struct job_options *options, const struct command_line *command, int argc,
                     char **argv, struct strv *operands, struct error *err)
{
    struct command_line line = *command;
    bool in_job = getenv("SLURM_JOB_ID") || getenv("SLURM_JOBID");

    line.ignored_variables = in_job ? describe_a_job : only_for_steps;
    line.note = job_options_note;
    if (read_variables(options, &line, err) < 0)
        return -1;

    int64_t enclosing_job = options->job_id;
    if (options_parse(&line, argc, argv, options, operands, err) < 0 ||
        end_source(options, err) < 0)
        return -1;
    if (options->spec.warning.batch && line.member != FOR_SBATCH)
        return error_set(err, ERANGE,
                         "Invalid --signal specification\nB: is for a batch shell; leave it out.");
    if (enclosing_job && enclosing_job != options->job_id)
        options->inherited_ntasks = 0;
    if (combine_options(options, line.member, err) < 0 ||
        describe_origin(&options->spec, argv, err) < 0)
        return -1;
    if (options->verbose)
        list_given(options);
    return options->clusters ? confirm_cluster(options, err) : 0;
}

int job_options_refuse_hetjob(struct error *err)
{
    return error_set(err, ENOTSUP,
                     "heterogeneous jobs are not supported by this version of Berth\n"
                     "Submit each part as a job of its own.");
}

static int status_from(const char *variable)
{
    int64_t chosen;

    return str_to_int(getenv(variable) ?: "", 1, 255, &chosen) ? (int)chosen : 1;
}

int job_options_fail(const char *format, ...)
{
    AUTO_FREE char *message = STR_FORMAT_ARGS(format);

    say_error("%s", message);
    return status_from("SLURM_EXIT_ERROR");
}

int job_options_immediate_status(void)
{
    return status_from("SLURM_EXIT_IMMEDIATE");
}

int job_options_complain(const struct error *err)
{
    if (err->code == OPTIONS_CLASH)
        say("fatal: %s", err->text);
    else
        options_complain(err);
    if (err->code == EINVAL || err->code == ERANGE || err->code == ENOTSUP)
        return 255;
    return status_from("SLURM_EXIT_ERROR");
}

void job_options_done(struct job_options *options)
{
    char *owned[] = {
        options->clusters,  options->cpu_bind,    options->distribution, options->epilog,
        options->export,    options->export_file, options->get_user_env, options->gpu_bind,
        options->hint,      options->mem_bind,    options->mpi,          options->prolog,
        options->propagate, options->task_epilog, options->task_prolog,  options->wrap,
    };

    for (size_t i = 0; i < COUNT_OF(owned); i++)
        free(owned[i]);
    job_spec_done(&options->spec);
    spans_done(&options->array);
    strv_done(&options->given);
    *options = (struct job_options){0};
}
