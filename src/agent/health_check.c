#include "agent/health_check.h"

#include <sys/wait.h>
#include <unistd.h>

#include "base/log.h"
#include "os/spawn.h"

enum {
    DEADLINE_MS = 60 * 1000, /* as in Slurm */
};

static void on_deadline(uv_timer_t *timer)
{
    const struct health_check *check = timer->data;

    log_warning("HealthCheckProgram has not ended after %d s, and is killed", DEADLINE_MS / 1000);
    kill(-check->pid, SIGKILL);
}

void health_check_init(struct health_check *check, uv_loop_t *loop)
{
    uv_timer_init(loop, &check->deadline);
    check->deadline.data = check;
}

void health_check_run(struct health_check *check, const struct node_setup *setup, const char *conf)
{
    char *argv[] = {setup->settings.hooks.health_check, NULL};
    AUTO(strv) env = {0};
    AUTO(error) err = {0};

    if (check->pid || !argv[0])
        return;
    *vec_push(&env) = spawn_admin_path();
    strv_addf(&env, "SLURM_CONF=%s", conf);
    strv_addf(&env, "SLURMD_NODENAME=%s", setup->node.name);

    pid_t pid = spawn(&(struct spawn){argv, env.items, STDERR_FILENO, -1}, &err);
    if (pid < 0) {
        log_error("HealthCheckProgram: %s", err.text);
        return;
    }
    check->pid = pid;
    uv_timer_start(&check->deadline, on_deadline, DEADLINE_MS, 0);
}

void health_check_reaped(struct health_check *check, pid_t pid, int status)
{
    if (pid != check->pid)
        return;
    check->pid = 0;
    uv_timer_stop(&check->deadline);
    if (WIFEXITED(status) && WEXITSTATUS(status))
        log_warning("HealthCheckProgram exited with %d", WEXITSTATUS(status));
}
