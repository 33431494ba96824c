/* `sbatch`: submits a script. */
#include <errno.h>
#include <inttypes.h>
#include <stdio.h>
#include <string.h>

#include "base/str.h"
#include "cli/commands.h"
#include "cli/say.h"
#include "cli/sbatch/directives.h"
#include "cli/sbatch/script.h"
#include "cli/submit/inherit.h"
#include "cli/submit/trial.h"
#include "client/client.h"

static const struct command_line command_line = {
    .usage = "sbatch [OPTION]... [SCRIPT [ARGUMENT]...]",
    .summary = "Submit a script as a job. With no SCRIPT, read it from standard input.\n"
               "Options can also be SBATCH_ variables, or #SBATCH lines at the top of the script.\n"
               "A flag beats a variable, and a variable beats a line.",
    .examples = "  sbatch --gres=gpu:1 train.sh\n"
                "  sbatch --gpus=2 -c 8 --mem=32G -t 4:00:00 --wrap 'python train.py'\n"
                "  sbatch --array=0-9%2 --dependency=afterok:12 --gpus=1 sweep.sh\n",
    .rows = job_option_rows,
    .member = FOR_SBATCH,
    .variable_prefixes = SBATCH_VARIABLES,
    .stop_at_operand = true,
};

struct invocation {
    struct job_options options;
    struct strv operands; /* the script's name and its arguments */
    struct script script;
    struct payload inherited;
    bool wrapped;
    bool ignore_pbs;
};

static void invocation_done(struct invocation *call)
{
    job_options_done(&call->options);
    strv_done(&call->operands);
    script_done(&call->script);
    payload_done(&call->inherited);
}

/* Flags and variables are read twice: first, here, to learn how to find and read the script. */
static int load_script(struct invocation *call, int argc, char **argv, struct error *err)
{
    AUTO(job_options) flags = {0}, variables = {0};

    if (options_parse(&command_line, argc, argv, &flags, &call->operands, err) < 0 ||
        options_from_environment(&command_line, &variables, err) < 0)
        return -1;
    call->ignore_pbs = flags.ignore_pbs || variables.ignore_pbs;

    const char *name = call->operands.count ? call->operands.items[0] : NULL;
    if (str_equal(name, ":"))
        return job_options_refuse_hetjob(err);
    if (!flags.wrap)
        return script_read(&call->script, name, flags.spec.work_dir, err);
    if (name)
        return error_set(err, E2BIG,
                         "Script arguments not permitted with --wrap option\n"
                         "'%s' is outside the command; quote all of that as one word.",
                         name);
    script_wrap(&call->script, flags.wrap);
    call->wrapped = true;
    return 0;
}

static int gather_options(struct invocation *call, int argc, char **argv, struct error *err)
{
    struct job_options *options = &call->options;
    const char *directives = call->wrapped ? "" : call->script.text;
    const char *file = call->script.path ?: "standard input";
    AUTO(strv) operands = {0};

    if (directives_apply(directives, file, options, err) < 0)
        return -1;
    if (!call->ignore_pbs && !options->ignore_pbs &&
        directives_apply_foreign(directives, file, options, err) < 0)
        return -1;
    if (job_options_read(options, &command_line, argc, argv, &operands, err) < 0)
        return -1;
    return inherit_capture(&call->inherited, options, FOR_SBATCH, err);
}

static const char *default_name(const struct invocation *call)
{
    if (call->script.path)
        return basename(call->script.path);
    return call->wrapped ? "wrap" : "sbatch";
}

static struct submission submission_of(const struct invocation *call)
{
    struct submission submission = {
        .spec = job_spec_copy(&call->options.spec),
        .payload = payload_copy(&call->inherited),
        .array = spans_copy(&call->options.array),
        .hold = call->options.hold,
    };

    if (!submission.spec.name)
        submission.spec.name = str_copy(default_name(call));
    submission.spec.command = str_copy(call->script.path);
    if (call->operands.count)
        strv_add_all(&submission.payload.args, call->operands.items + 1);
    submission.payload.script = str_copy(call->script.text);
    return submission;
}

static void announce(const struct job_options *options, int64_t job_id)
{
    if (options->quiet)
        return;
    printf("%s%" PRId64, options->parsable ? "" : "Submitted batch job ", job_id);
    if (options->clusters)
        printf("%s%s", options->parsable ? ";" : " on cluster ", options->clusters);
    putchar('\n');
    /* Whoever reads the id should not have to wait for --wait. */
    fflush(stdout);
}

/* As in Slurm, a job that was cancelled before it ran counts as a success. */
static int status_of(const struct job *job)
{
    struct exit_status exit = exit_status_higher(job->exit, job->array.worst_exit);

    if (exit.signal)
        return 1;
    if (exit.code)
        return (int)exit.code;
    return job->state == STATE_FAILED || job->state == STATE_NODE_FAIL;
}

static int await(struct client *client, int64_t job_id)
{
    AUTO(error) err = {0};
    AUTO(job) job = {0};

    if (client_wait(client, job_id, &job, &err) < 0)
        return job_options_fail("cannot wait for job %" PRId64 ": %s", job_id, err.text);
    if (job.failure)
        say_error("job %" PRId64 ": %s", job_id, job.failure);
    return status_of(&job);
}

static int submit(const struct invocation *call)
{
    AUTO(submission) submission = submission_of(call);
    AUTO(client) client = client_open(NULL);
    AUTO(error) err = {0};
    AUTO(job) job = {0};

    if (call->options.test_only)
        return trial_run(&submission);
    if (client_submit(&client, &submission, &job, &err) < 0)
        return job_options_fail("Batch job submission failed: %s", err.text);
    announce(&call->options, job.id);
    return call->options.wait ? await(&client, job.id) : 0;
}

int sbatch_main(int argc, char **argv)
{
    AUTO(invocation) call = {0};
    AUTO(error) err = {0};

    inherit_leave_job();
    if (load_script(&call, argc, argv, &err) < 0 || gather_options(&call, argc, argv, &err) < 0)
        return job_options_complain(&err);
    return submit(&call);
}
