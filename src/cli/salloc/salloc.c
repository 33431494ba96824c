/* `salloc`: holds a job for as long as a command or a shell runs here. */
#include <errno.h>
#include <pwd.h>
#include <signal.h>
#include <sys/signalfd.h>
#include <unistd.h>

#include "base/env.h"
#include "base/str.h"
#include "cli/clusters.h"
#include "cli/commands.h"
#include "cli/salloc/allocation.h"
#include "cli/salloc/command.h"
#include "cli/say.h"
#include "cli/submit/inherit.h"
#include "cli/submit/trial.h"
#include "model/variables.h"

static const struct command_line command_line = {
    .usage = "salloc [OPTION]... [COMMAND [ARGUMENT]...]",
    .summary = "Get resources, and hold them while a command or your shell runs on this machine.\n"
               "Each srun that it runs is a step of the job.",
    .examples = "  salloc --gpus=2 -t 1:00:00\n"
                "  salloc -N 2 --gpus-per-node=4 srun python train.py\n",
    .rows = job_option_rows,
    .member = FOR_SALLOC,
    .variable_prefixes = SALLOC_VARIABLES,
    .stop_at_operand = true,
};

static int read_command_line(int argc, char **argv, struct job_options *options,
                             struct payload *payload, struct error *err)
{
    struct job_spec *spec = &options->spec;

    if (job_options_read(options, &command_line, argc, argv, &payload->args, err) < 0 ||
        inherit_capture(payload, options, FOR_SALLOC, err) < 0)
        return -1;
    if (payload->args.count && str_equal(payload->args.items[0], ":"))
        return job_options_refuse_hetjob(err);
    if (payload->args.count && options->no_shell)
        return error_set(err, OPTION_MISUSED,
                         "--no-shell runs no command, but '%s' was given\n"
                         "Leave out one of them.",
                         payload->args.items[0]);
    if (!str_equal(spec->work_dir, spec->submit_dir) && chdir(spec->work_dir) < 0)
        return error_sys(err, "chdir(%s)", spec->work_dir);
    spec->kind = JOB_ALLOCATION;
    if (!spec->name)
        spec->name = str_copy(options->no_shell ? "no-shell" : "interactive");
    return 0;
}

/* Blocks them. TTOU is only blocked, so that the terminal can be taken back from a shell. */
static int open_signals(bool with_children)
{
    static const int handled[] = {SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGUSR1, SIGUSR2};
    struct sigaction action;
    sigset_t signals;

    sigemptyset(&signals);
    /* A blocked signal is delivered even if it is ignored, and nohup has to keep working. */
    for (size_t i = 0; i < COUNT_OF(handled); i++)
        if (sigaction(handled[i], NULL, &action) == 0 && action.sa_handler != SIG_IGN)
            sigaddset(&signals, handled[i]);
    if (with_children)
        sigaddset(&signals, SIGCHLD);

    int fd = signalfd(-1, &signals, SFD_NONBLOCK | SFD_CLOEXEC);
    sigaddset(&signals, SIGTTOU);
    sigaddset(&signals, SIGPIPE);
    sigprocmask(SIG_BLOCK, &signals, NULL);
    return fd;
}

/* Returns false for a hang-up. The keyboard's signals reach the command by themselves. */
static bool pass_signals(const struct command *command, int signal_fd)
{
    struct signalfd_siginfo info;
    bool hung_up = false;

    while (read(signal_fd, &info, sizeof info) == sizeof info) {
        if (info.ssi_signo == SIGTERM || info.ssi_signo == SIGHUP)
            command_signal(command, (int)info.ssi_signo);
        hung_up |= info.ssi_signo == SIGHUP;
    }
    return !hung_up;
}

static void choose_shell(struct payload *payload, const struct cluster_status *cluster)
{
    const struct passwd *user = getpwuid(getuid());
    const char *shell = getenv("SHELL") ?: user && *user->pw_shell ? user->pw_shell : "/bin/sh";

    if (!cluster->interactive_options) {
        strv_add(&payload->args, shell);
        return;
    }
    env_set(&payload->env, "SHELL", shell);
    strv_add_all(&payload->args, (char *[]){"/bin/sh", "-c", NULL});
    strv_addf(&payload->args, "exec srun %s", cluster->interactive_options);
}

/* As in Slurm, the signals with which people end a command are no failure. */
static int status_of(struct exit_status exit)
{
    if (!exit.signal)
        return (int)exit.code;
    return exit.signal != SIGHUP && exit.signal != SIGINT && exit.signal != SIGQUIT &&
           exit.signal != SIGKILL;
}

static int run(struct allocation *allocation, const struct payload *payload, bool is_shell)
{
    AUTO_CLOSE int signal_fd = open_signals(true);
    int last_word = (int)allocation->options->kill_command;
    struct command command = {0};

    command_start(&command, &payload->args, &payload->env);
    if (is_shell && command.has_terminal && last_word == SIGTERM)
        last_word = SIGHUP; /* an interactive shell ignores TERM */
    while (!command_check(&command)) {
        allocation_watch(allocation, signal_fd);
        if (allocation->has_ended && last_word)
            command_signal(&command, TAKE(last_word));
        if (!pass_signals(&command, signal_fd)) {
            AUTO_CLOSE int interrupt_fd = open_signals(false);

            allocation_release(allocation, (struct exit_status){.signal = SIGHUP}, interrupt_fd);
            return 1;
        }
    }
    pass_signals(&(struct command){0}, signal_fd);
    allocation_release(allocation, command.exit, signal_fd);
    return status_of(command.exit);
}

static int allocate(const struct job_options *options, struct payload *payload)
{
    AUTO(allocation) allocation = allocation_new(options);
    AUTO(cluster_status) cluster = {0};
    AUTO(error) err = {0};
    bool is_shell = !payload->args.count;

    if (clusters_load_outline(&allocation.client, &cluster, &err) < 0)
        return allocation_refused(err.text);

    AUTO_CLOSE int signal_fd = open_signals(false);
    int status = allocation_obtain(&allocation, signal_fd);
    if (status || options->no_shell)
        return status;
    if (is_shell)
        choose_shell(payload, &cluster);
    variables_put(&payload->env,
                  &(struct variable_facts){AUDIENCE_SALLOC, &allocation.job, cluster.name});
    return run(&allocation, payload, is_shell);
}

int salloc_main(int argc, char **argv)
{
    AUTO(job_options) options = {0};
    AUTO(payload) payload = {0};
    AUTO(error) err = {0};

    inherit_leave_job();
    if (read_command_line(argc, argv, &options, &payload, &err) < 0)
        return job_options_complain(&err);
    return options.test_only ? trial_of_allocation(&options) : allocate(&options, &payload);
}
