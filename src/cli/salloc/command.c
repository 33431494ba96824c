#include "cli/salloc/command.h"

#include <errno.h>
#include <signal.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/str.h"
#include "cli/say.h"
#include "os/spawn.h"

static _Noreturn void become(const struct strv *args, const struct strv *env)
{
    const char *program = args->items[0];
    sigset_t none;

    sigemptyset(&none);
    sigprocmask(SIG_SETMASK, &none, NULL);
    environ = env->items;
    spawn_become(args->items);
    if (errno == ENOENT)
        say_error("Unable to find command \"%s\"", program);
    else
        say_error("Unable to exec command \"%s\": %s", program, strerror(errno));
    _exit(1);
}

void command_start(struct command *command, const struct strv *args, const struct strv *env)
{
    command->has_terminal =
        tcgetpgrp(STDIN_FILENO) == getpgrp() && tcgetattr(STDIN_FILENO, &command->modes) == 0;
    signal(SIGCHLD, SIG_DFL); /* if it was ignored, there would be nothing to wait for */
    if ((command->pid = fork()) == 0)
        become(args, env);
    if (command->pid < 0) {
        say_error("cannot start %s: %s", args->items[0], strerror(errno));
        command->exit.code = 1;
    }
}

/* Not from the user's own shell, which has it if salloc was put in the background. */
static bool take_terminal(const struct command *command)
{
    pid_t holder = command->has_terminal ? tcgetpgrp(STDIN_FILENO) : -1;

    if (holder != command->pid && holder != getpgrp() && (holder <= 0 || kill(-holder, 0) == 0))
        return false;
    tcsetpgrp(STDIN_FILENO, getpgrp());
    if (command->exit.signal)
        tcsetattr(STDIN_FILENO, TCSADRAIN, &command->modes);
    return true;
}

/* A shell's `suspend` stops only its own group. The shell outside has to see salloc stop too. */
static void stop_with(const struct command *command)
{
    if (getpgid(command->pid) != command->pid || !take_terminal(command))
        return;
    kill(0, SIGTSTP);
    if (tcgetpgrp(STDIN_FILENO) == getpgrp())
        tcsetpgrp(STDIN_FILENO, command->pid);
    kill(-command->pid, SIGCONT);
}

bool command_check(struct command *command)
{
    int status;

    if (command->pid < 0)
        return true;
    if (waitpid(command->pid, &status, WNOHANG | WUNTRACED) <= 0)
        return false;
    if (WIFSTOPPED(status)) {
        stop_with(command);
        return false;
    }
    command->exit = WIFSIGNALED(status) ? (struct exit_status){.signal = WTERMSIG(status)}
                                        : (struct exit_status){WEXITSTATUS(status)};
    take_terminal(command);
    return true;
}

void command_signal(const struct command *command, int signal)
{
    if (command->pid > 0)
        kill(command->pid, signal);
}
