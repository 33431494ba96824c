#include "cli/srun/beside.h"

#include <errno.h>
#include <inttypes.h>
#include <signal.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/str.h"
#include "cli/say.h"

static void set_number(const char *name, int64_t number)
{
    AUTO_FREE char *text = str_format("%" PRId64, number);

    setenv(name, text, true);
}

static _Noreturn void become(const char *program, const struct strv *command,
                             const struct step_ready *ready)
{
    struct strv args = {0};
    sigset_t none;

    strv_add(&args, program);
    strv_add_all(&args, command->items);
    set_number("SLURM_JOB_ID", ready->key.job_id);
    set_number("SLURM_STEP_ID", ready->key.id);
    set_number("SLURM_NTASKS", ready->task_count);
    sigemptyset(&none);
    sigprocmask(SIG_SETMASK, &none, NULL);
    execvp(program, args.items);
    _exit(say_error("cannot run %s: %s", program, strerror(errno)));
}

void beside_run(const char *program, const struct strv *command, const struct step_ready *ready)
{
    if (!program || !*program || strcasecmp(program, "none") == 0)
        return;

    pid_t pid = fork();
    if (pid == 0)
        become(program, command, ready);
    if (pid < 0)
        say_error("cannot run %s: %s", program, strerror(errno));
    else
        TEMP_FAILURE_RETRY(waitpid(pid, NULL, 0));
}
