/* `srun`: runs a program as a new job, or as a step of the job that it is in. */

#include "base/str.h"
#include "cli/commands.h"
#include "cli/say.h"
#include "cli/srun/reservation.h"
#include "cli/srun/session.h"
#include "cli/srun/signals.h"
#include "cli/submit/inherit.h"
#include "os/rlimit.h"

static const struct command_line command_line = {
    .usage = "srun [OPTION]... PROGRAM [ARGUMENT]...",
    .summary = "Run a program as a job, with its input and output here. Inside a job, run it as a\n"
               "step, which has all of the job's resources unless it asks for fewer.",
    .examples = "  srun --gres=gpu:1 nvidia-smi\n"
                "  srun -n 2 --gpus=2 --label python train.py\n",
    .rows = job_option_rows,
    .member = FOR_SRUN,
    .variable_prefixes = SRUN_VARIABLES,
    .stop_at_operand = true,
};

static int read_command_line(int argc, char **argv, struct job_options *options,
                             struct strv *command, struct error *err)
{
    if (options_from_environment(&command_line, options, err) < 0 ||
        job_options_next_source(options, err) < 0 ||
        options_parse(&command_line, argc, argv, options, command, err) < 0 ||
        job_options_finish(options, err) < 0)
        return -1;
    if (strv_contains(command, ":"))
        return job_options_refuse_hetjob(err);
    if (!command->count)
        return 0;
    options->spec.command = str_copy(command->items[0]);
    if (!options->spec.name)
        options->spec.name = str_copy(basename(command->items[0]));
    return 0;
}

int srun_main(int argc, char **argv)
{
    AUTO(job_options) options = {0};
    AUTO(run_request) run = {0};
    AUTO(error) err = {0};

    if (read_command_line(argc, argv, &options, &run.payload.args, &err) < 0)
        return job_options_complain(&err);
    if (!run.payload.args.count) {
        say("fatal: No command given to execute.");
        return 1;
    }
    payload_capture(&run.payload);
    run.work_dir = str_copy(options.spec.work_dir);
    rlimit_raise_open_files(); /* three for each task; the tasks get the limit as it was */

    AUTO_CLOSE int signal_fd = signals_open();
    AUTO(reservation) reservation = reservation_new(&options);
    int supervisor_fd = reservation_make(&reservation, &err) < 0
                            ? -1
                            : reservation_await(&reservation, signal_fd, &err);
    if (supervisor_fd < 0)
        return err.text ? say_error("%s", err.text) : 1;

    int status = session_run(supervisor_fd, signal_fd, &options, &run);
    reservation_await_end(&reservation);
    return status;
}
