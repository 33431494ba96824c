/* `srun`: runs a program as a new job, or as a step of the job that it is in. */

#include <errno.h>
#include <stdio.h>
#include <unistd.h>

#include "base/str.h"
#include "cli/commands.h"
#include "cli/say.h"
#include "cli/srun/beside.h"
#include "cli/srun/session.h"
#include "cli/srun/signals.h"
#include "cli/submit/inherit.h"
#include "cli/submit/trial.h"
#include "os/rlimit.h"
#include "streams/terminal.h"

static const struct command_line command_line = {
    .usage = "srun [OPTION]... PROGRAM [ARGUMENT]...",
    .summary = "Run a program as a job, with its input and output here. Inside a job, run it as a\n"
               "step, which has all of the job's resources unless it asks for fewer.",
    .examples = "  srun --gres=gpu:1 nvidia-smi\n"
                "  srun --gpus=1 --pty bash\n"
                "  srun -n 2 --gpus=2 --label python train.py\n",
    .rows = job_option_rows,
    .member = FOR_SRUN,
    .variable_prefixes = SRUN_VARIABLES,
    .stop_at_operand = true,
};

static void srun_done(struct srun *srun)
{
    parts_done(&srun->parts);
    door_done(&srun->door);
    reservation_done(&srun->reservation);
    fd_close_at(&srun->signal_fd);
    programs_done(&srun->programs);
    run_request_done(&srun->run);
    job_options_done(&srun->options);
}

static int read_command_line(int argc, char **argv, struct job_options *options,
                             struct strv *command, struct error *err)
{
    if (job_options_read(options, &command_line, argc, argv, command, err) < 0)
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

static int list_mpi_kinds(void)
{
    puts("MPI plugin types are...");
    for (const char *const *name = mpi_kind_names; *name; name++)
        printf("\t%s\n", *name);
    return 0;
}

static int check_mpi(const char *name, struct error *err)
{
    enum mpi_kind kind;

    if (name && !mpi_kind_parse(name, &kind))
        return error_set(err, EINVAL, "Invalid MPI type '%s', --mpi=list for acceptable types",
                         name);
    return 0;
}

/* With no count of tasks, the file gives it. */
static int read_programs(struct srun *srun, struct error *err)
{
    struct demand *demand = &srun->options.spec.demand;

    if (!srun->options.multi_prog)
        return 0;
    if (programs_read(&srun->programs, srun->run.payload.args.items[0], err) < 0)
        return -1;
    if (!demand->ntasks && !demand->ntasks_per_node && !srun->programs.for_others)
        demand->ntasks = (int64_t)srun->programs.by_rank.count;
    return demand->ntasks ? programs_check(&srun->programs, demand->ntasks, err) : 0;
}

static struct stream_spec describe_streams(const struct job_options *options)
{
    const struct job_spec *spec = &options->spec;
    struct stream_spec streams = {str_copy(spec->stdin_pattern),
                                  str_copy(spec->stdout_pattern),
                                  str_copy(spec->stderr_pattern),
                                  spec->append,
                                  options->label,
                                  options->unbuffered};

    streams.pty = options->pty && terminal_describe(STDIN_FILENO, &streams.terminal);
    if (options->pty && !streams.pty)
        say_error("Not using a pseudo-terminal, disregarding --pty option");
    return streams;
}

static void describe_run(struct run_request *run, const struct job_options *options)
{
    run->work_dir = str_copy(options->spec.work_dir);
    run->task_prolog = str_copy(options->task_prolog);
    run->task_epilog = str_copy(options->task_epilog);
    run->streams = describe_streams(options);
}

static int reserve(struct srun *srun, struct error *err)
{
    srun->signal_fd = signals_open();
    if (door_open(&srun->door, srun->options.mpi, err) < 0 ||
        reservation_make(&srun->reservation, &srun->door.contact, err) < 0)
        return -1;
    return reservation_await(&srun->reservation, &srun->door, srun->signal_fd, &srun->parts, err);
}

static int complain_of_reservation(const struct error *err)
{
    if (!err->text)
        return 1;

    int status = job_options_fail("%s", err->text);
    return err->code == ETIME ? job_options_immediate_status() : status;
}

static int run_step(struct srun *srun)
{
    const struct step_ready *ready = &srun->parts.items[0].ready;
    const struct strv *command = &srun->run.payload.args;

    beside_run(srun->options.prolog ?: ready->settings.srun.prolog, command, ready);
    int status = session_run(srun);
    beside_run(srun->options.epilog ?: ready->settings.srun.epilog, command, ready);
    return status;
}

int srun_main(int argc, char **argv)
{
    AUTO(srun) srun = {.signal_fd = -1, .door = {.socket_fd = -1, .port_fd = -1, .hub_fd = -1}};
    AUTO(error) err = {0};

    srun.reservation = reservation_new(&srun.options);
    if (read_command_line(argc, argv, &srun.options, &srun.run.payload.args, &err) < 0)
        return job_options_complain(&err);
    if (str_equal(srun.options.mpi, "list"))
        return list_mpi_kinds();
    if (srun.options.test_only)
        return trial_of_allocation(&srun.options);
    if (!srun.run.payload.args.count) {
        say("fatal: No command given to execute.");
        return 1;
    }
    if (check_mpi(srun.options.mpi, &err) < 0 || read_programs(&srun, &err) < 0)
        return say_error("%s", err.text);
    if (inherit_capture(&srun.run.payload, &srun.options, FOR_SRUN, &err) < 0)
        return job_options_complain(&err);
    describe_run(&srun.run, &srun.options);
    rlimit_raise_open_files(); /* several for each task; the tasks get the limit as it was */
    if (reserve(&srun, &err) < 0)
        return complain_of_reservation(&err);
    return run_step(&srun);
}
