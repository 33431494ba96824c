#include "supervisor/hook.h"

#include <errno.h>
#include <glob.h>
#include <inttypes.h>
#include <signal.h>
#include <unistd.h>

#include "base/crash.h"
#include "base/str.h"
#include "os/clock.h"
#include "os/spawn.h"
#include "os/tether.h"
#include "supervisor/environment.h"
#include "supervisor/watch.h"

/* As in Slurm, the programs that one pattern matches run from z to a. */
static void expand(const char *pattern, struct strv *programs)
{
    glob_t matches;

    if (glob(pattern, GLOB_NOMAGIC, NULL, &matches) != 0)
        return;
    for (size_t i = matches.gl_pathc; i > 0; i--)
        strv_add(programs, matches.gl_pathv[i - 1]);
    globfree(&matches);
}

static int run_one(struct supervisor *supervisor, char *program, char *const *env,
                   struct error *err)
{
    const struct exit_status *exit = &supervisor->end.exit;
    pid_t pid = spawn(&(struct spawn){(char *[]){program, NULL}, env, STDERR_FILENO, -1}, err);

    if (pid < 0)
        return -1;

    /* It is in no cgroup, so a successor of ours could not find it. */
    AUTO(tether) tether;
    if (tether_init(&tether, pid, err) < 0) {
        kill(-pid, SIGKILL);
        return -1;
    }
    vec_push(&supervisor->tasks)->pid = pid;
    supervisor->tasks_left++;
    crash_point("supervisor/in-hook");
    supervisor->hindrances.hook = program;
    watch_tasks(supervisor);
    supervisor->hindrances.hook = NULL;
    kill(-pid, SIGKILL); /* what it means to leave running has a session of its own */
    if (supervisor->cause == STATE_TIMEOUT)
        return error_set(err, ETIMEDOUT, "%s was still running after PrologEpilogTimeout", program);
    if (supervisor->cause || !exit_status_for_shell(*exit))
        return 0;
    return error_set(err, ECHILD, "%s %s %" PRId64, program,
                     exit->signal ? "was killed by signal" : "exited with",
                     exit->signal ?: exit->code);
}

void hook_run(struct supervisor *supervisor)
{
    const struct hooks *hooks = &supervisor->plan.settings.hooks;
    bool is_prolog = supervisor->plan.launch.step.key.id == STEP_PROLOG;
    AUTO(strv) env = environment_of_hook(supervisor), programs = {0};
    AUTO(error) err = {0};

    supervisor->timers = (struct timers){
        .own_end_ms = hooks->timeout_ms ? clock_steady_ms() + hooks->timeout_ms : 0};
    vec_each (pattern, is_prolog ? &hooks->prolog : &hooks->epilog)
        expand(*pattern, &programs);
    vec_each (program, &programs)
        if (supervisor->cause || run_one(supervisor, *program, env.items, &err) < 0)
            break;
    supervisor->end.state = err.text ? STATE_FAILED : supervisor->cause ?: STATE_COMPLETED;
    supervisor->end.failure = TAKE(err.text);
}
