#include "supervisor/tuning.h"

#include <errno.h>
#include <signal.h>
#include <sys/socket.h>
#include <unistd.h>

#include "base/log.h"
#include "base/str.h"
#include "model/gpu_clocks.h"
#include "os/lease.h"
#include "os/spawn.h"
#include "proto/frame.h"
#include "supervisor/notice.h"

enum {
    PATIENCE_MS = 10 * 1000
};

/* The probe is an orphan, so that one which is stuck in the driver does not hold up the step. */
static int adjust(const struct gpu_adjustment *adjustment, struct notice *report, struct error *err)
{
    AUTO_FREE char *dir = spawn_own_dir(err);
    int pair[2];

    if (!dir)
        return -1;
    if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, pair) < 0)
        return error_sys(err, "cannot make a socket for the probe");

    AUTO_CLOSE int fd = pair[0];
    AUTO_FREE char *program = str_format("%s/berth-probe", dir);
    pid_t pid = spawn_orphan(
        &(struct spawn){(char *[]){program, "--adjust", NULL}, NULL, STDERR_FILENO, pair[1]}, err);
    close(pair[1]);
    if (pid < 0 || frame_send(fd, MSG_ADJUST_GPU, adjustment, err) < 0)
        return -1;
    if (frame_expect(fd, MSG_NOTICE, report, PATIENCE_MS, err) == 0)
        return 0;
    if (err->code == ETIMEDOUT)
        kill(pid, SIGKILL);
    return -1;
}

int tuning_limit_memory(const struct planned_gpu *gpu, const char *cgroup, int64_t mib,
                        struct error *err)
{
    AUTO(notice) report = {0};

    return adjust(&(struct gpu_adjustment){gpu->uuid, (char *)cgroup, mib}, &report, err);
}

static const char *wish_in(const char *text)
{
    struct gpu_clocks clocks;

    return gpu_clocks_parse(&clocks, text, NULL) == 0 && (clocks.graphics || clocks.memory) ? text
                                                                                            : NULL;
}

/* The clocks of a share are its neighbours' too. */
static bool has_whole_gpus(const struct plan *plan)
{
    const struct grant *grant = launch_step_grant(&plan->launch);

    return grant->gpus.count && !grant_share(launch_job_grant(&plan->launch));
}

static const char *clocks_of_job(const struct plan *plan)
{
    return wish_in(plan->launch.job.spec.demand.gpu_freq) ?: wish_in(plan->settings.gpu_freq);
}

const char *tuning_clocks_of(const struct plan *plan)
{
    if (!has_whole_gpus(plan))
        return NULL;
    return wish_in(plan->launch.step.spec.demand.gpu_freq) ?: clocks_of_job(plan);
}

static bool is_tunable(const struct planned_gpu *gpu)
{
    return str_after(gpu->uuid ?: "", "GPU-") && gpu->is_nvidia;
}

static void set_one(const struct plan *plan, const struct planned_gpu *gpu, struct strv *notices)
{
    const char *text = tuning_clocks_of(plan);
    AUTO(notice) report = {0};
    AUTO(error) err = {0};
    struct gpu_clocks clocks = {0};

    gpu_clocks_parse(&clocks, text, NULL);
    if (adjust(&(struct gpu_adjustment){gpu->uuid, .clocks = (char *)text}, &report, &err) < 0)
        strv_addf(notices, NOTICE_PREFIX "--gpu-freq=%s is not in force on %s: %s\n", text,
                  gpu->uuid, err.text);
    else if (clocks.verbose)
        strv_addf(notices, "%s\n", report.text);
}

void tuning_set_clocks(const struct plan *plan, int lease_fd, struct strv *notices)
{
    bool is_default = tuning_clocks_of(plan) == plan->settings.gpu_freq;

    vec_each (gpu, &plan->gpus) {
        if (!is_tunable(gpu) && !is_default)
            strv_addf(notices,
                      NOTICE_PREFIX "--gpu-freq is only for whole GPUs that NVML reports\n");
        if (!is_tunable(gpu))
            continue;
        lease_begin(lease_fd, gpu->uuid);
        lease_take(lease_fd, gpu->uuid);
        set_one(plan, gpu, notices);
        lease_end(lease_fd, gpu->uuid);
    }
}

static void restore_one(const struct plan *plan, const struct planned_gpu *gpu, bool is_last)
{
    struct gpu_adjustment reset = {gpu->uuid, .reset_clocks = true};
    struct gpu_adjustment of_job = {gpu->uuid, .clocks = (char *)clocks_of_job(plan)};
    AUTO(notice) report = {0};
    AUTO(error) err = {0};

    if (!is_last && str_equal(of_job.clocks, tuning_clocks_of(plan)))
        return;
    if ((adjust(&reset, &report, &err) < 0 ||
         (!is_last && of_job.clocks && adjust(&of_job, &report, &err) < 0)) &&
        err.code != EPERM)
        log_warning("the clocks of %s may be as a job left them: %s", gpu->uuid, err.text);
}

void tuning_restore_clocks(const struct plan *plan, int lease_fd)
{
    vec_each (gpu, &plan->gpus) {
        if (!is_tunable(gpu))
            continue;
        lease_begin(lease_fd, gpu->uuid);
        restore_one(plan, gpu, lease_drop(lease_fd, gpu->uuid));
        lease_end(lease_fd, gpu->uuid);
    }
}
