#include "cli/berth/scope.h"

#include <sys/wait.h>
#include <unistd.h>

#include "os/cgroup_own.h"
#include "os/spawn.h"

void scope_prepare(void)
{
    cgroup_step_aside();
}

static bool succeeds(const struct strv *launcher)
{
    AUTO(strv) trial = {0};
    int status;

    strv_add_all(&trial, launcher->items);
    strv_add(&trial, "true");

    pid_t pid = spawn(&(struct spawn){trial.items, NULL, -1, -1}, NULL);
    return pid > 0 && waitpid(pid, &status, 0) == pid && status == 0;
}

void scope_add_launcher(struct strv *command)
{
    AUTO(strv) launcher = {0};

    if (cgroup_step_aside() || access("/run/systemd/system", F_OK) < 0)
        return;
    /* With --scope, systemd-run becomes the command, so the pid and descriptors carry over. */
    strv_add_all(&launcher,
                 (char *[]){"systemd-run", geteuid() == 0 ? "--system" : "--user", "--scope",
                            "--quiet", "--collect", "--description=Berth's agent and jobs",
                            "--property=Delegate=yes", "--property=TasksMax=infinity", NULL});
    /* From systemd 253, one job that runs out of memory could otherwise stop the whole scope. */
    strv_add(&launcher, "--property=OOMPolicy=continue");
    if (!succeeds(&launcher)) {
        free(launcher.items[launcher.count - 1]);
        vec_remove(&launcher, launcher.count - 1);
        if (!succeeds(&launcher))
            return;
    }
    strv_add_all(command, launcher.items);
}
