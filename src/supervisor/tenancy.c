#include "supervisor/tenancy.h"

#include <errno.h>
#include <inttypes.h>
#include <signal.h>
#include <unistd.h>

#include "base/log.h"
#include "base/str.h"
#include "os/clock.h"
#include "os/dmem.h"
#include "os/lease.h"
#include "os/process.h"
#include "supervisor/meter.h"
#include "supervisor/mps.h"
#include "supervisor/notice.h"
#include "supervisor/tuning.h"

enum {
    GAP_MAX_MS = 5000, /* that one sample is taken to speak for */
    SETTLING_MS = 1000,
};

/* A step has its job's share, or a part of that or of a whole GPU. 0 if there is no limit. */
static int64_t limit_mib_of(const struct grant *grant)
{
    return grant_share(grant) ? grant_share(grant)->mem_mib : 0;
}

static int64_t job_limit_mib(const struct plan *plan)
{
    return limit_mib_of(launch_job_grant(&plan->launch));
}

static int64_t step_limit_mib(const struct plan *plan)
{
    return limit_mib_of(launch_step_grant(&plan->launch));
}

/* NVIDIA's limit has to be on the leaf, and set through its driver even where that uses dmem. */
static int limit_cgroup(struct supervisor *supervisor, const struct planned_gpu *gpu,
                        struct error *err)
{
    const struct plan *plan = &supervisor->plan;
    const char *job = plan->job_cgroup.unified, *step = supervisor->cgroup.unified;

    if (!step || !gpu->pci || (gpu->is_nvidia && !gpu->limits_memory))
        return 0;
    dmem_enable(job);
    dmem_enable(step);
    if (gpu->is_nvidia
            ? tuning_limit_memory(gpu, step, step_limit_mib(plan), err) < 0
            : (job_limit_mib(plan) && dmem_limit(job, gpu->pci, job_limit_mib(plan), err) < 0) ||
                  dmem_limit(step, gpu->pci, step_limit_mib(plan), err) < 0)
        return -1;
    bitmap_set(&supervisor->tenancy.means, gpu->is_nvidia ? MEANS_DRIVER : MEANS_KERNEL);
    return 0;
}

static int open_leases(struct supervisor *supervisor, struct error *err)
{
    AUTO_FREE char *path = spool_leases(supervisor->dir);

    if (supervisor->tenancy.lease_fd < 0)
        supervisor->tenancy.lease_fd = lease_open(path, err);
    return supervisor->tenancy.lease_fd < 0 ? -1 : 0;
}

static void join_mps(struct supervisor *supervisor, const struct mps *mps)
{
    struct tenancy *tenancy = &supervisor->tenancy;
    AUTO(error) err = {0};

    if (open_leases(supervisor, &err) < 0 || mps_join(mps, tenancy->lease_fd, &err) < 0) {
        log_warning("job %" PRId64 " runs without MPS: %s", supervisor->plan.launch.job.id,
                    err.text);
        strv_addf(&tenancy->notices, NOTICE_PREFIX "This job runs without MPS: %s\n", err.text);
        return;
    }
    bitmap_set(&tenancy->means, MEANS_MPS);
    tenancy->variables = mps_variables(mps, &supervisor->plan);
}

static void set_clocks(struct supervisor *supervisor)
{
    struct tenancy *tenancy = &supervisor->tenancy;
    AUTO(error) err = {0};

    if (open_leases(supervisor, &err) < 0)
        strv_addf(&tenancy->notices, NOTICE_PREFIX "--gpu-freq is not in force: %s\n", err.text);
    else
        tuning_set_clocks(&supervisor->plan, tenancy->lease_fd, &tenancy->notices);
}

void tenancy_begin(struct supervisor *supervisor)
{
    const struct plan *plan = &supervisor->plan;
    AUTO(mps) mps = mps_of(plan);
    AUTO(error) err = {0};

    if (step_limit_mib(plan) && limit_cgroup(supervisor, plan->gpus.items, &err) < 0 &&
        err.code != ENOTSUP && err.code != EPERM)
        log_warning("no cgroup holds job %" PRId64 " to its share of a GPU: %s",
                    plan->launch.job.id, err.text);
    if (mps.dir)
        join_mps(supervisor, &mps);
    if (tuning_clocks_of(plan))
        set_clocks(supervisor);
    else if (plan->launch.step.spec.demand.gpu_freq && grant_share(launch_job_grant(&plan->launch)))
        strv_add(&supervisor->tenancy.notices,
                 NOTICE_PREFIX "--gpu-freq is not in force: the GPU is shared\n");
    supervisor->tenancy.sampled_ms = clock_steady_ms();
}

/* Not at once: a script's output is opened, and may be emptied, only as it starts. */
static void give_notices(struct supervisor *supervisor)
{
    AUTO(strv) notices = TAKE(supervisor->tenancy.notices);

    vec_each (line, &notices)
        notice_write(supervisor, *line);
}

void tenancy_end(struct supervisor *supervisor)
{
    const struct plan *plan = &supervisor->plan;
    AUTO(mps) mps = mps_of(plan);

    give_notices(supervisor);
    if ((!mps.dir && !tuning_clocks_of(plan)) || open_leases(supervisor, NULL) < 0)
        return;
    if (mps.dir)
        mps_leave(&mps, supervisor->tenancy.lease_fd);
    else
        tuning_restore_clocks(plan, supervisor->tenancy.lease_fd);
}

static void report(struct supervisor *supervisor, struct gpu_process use, bool busy)
{
    const struct plan *plan = &supervisor->plan;
    AUTO(gpu_tenant)
    tenant = {plan->launch.step.key,
              .job_limit_mib = job_limit_mib(plan),
              .is_shared = grant_share(launch_job_grant(&plan->launch)),
              .mem_mib = use.mem_mib,
              .util = use.util,
              .busy = busy};

    bitmap_add_all(&tenant.means, &supervisor->tenancy.means);
    vec_each (gpu, &plan->gpus)
        if (gpu->uuid)
            strv_add(&tenant.uuids, gpu->uuid);
    link_send(&supervisor->agent, MSG_GPU_TENANT, &tenant);
}

void tenancy_report(struct supervisor *supervisor)
{
    if (supervisor->plan.gpus.count && supervisor->tenancy.sampled_ms)
        report(supervisor, (struct gpu_process){0}, false);
}

static bool accuse(struct supervisor *supervisor, bool whole_job, int64_t used_mib)
{
    const struct plan *plan = &supervisor->plan;
    AUTO_FREE char *step = step_key_format(&plan->launch.step.key);
    AUTO_FREE char *who =
        whole_job ? str_format("Job %" PRId64, plan->launch.job.id) : str_format("Step %s", step);

    if (!supervisor->tenancy.has_exceeded)
        notice_give(supervisor,
                    "%s used %" PRId64 " MiB of GPU memory, and its share is %" PRId64
                    " MiB. Ask for more with --gres=%s.",
                    who, used_mib, whole_job ? job_limit_mib(plan) : step_limit_mib(plan),
                    share_names[grant_share(whole_job ? launch_job_grant(&plan->launch)
                                                      : launch_step_grant(&plan->launch))
                                    ->kind]);
    return supervisor->tenancy.has_exceeded = true;
}

/* A GPU that tells no utilisation is busy for as long as it has a process. */
static bool is_working(const struct gpu_sample *gpu, const struct gpu_process *process)
{
    vec_each (other, &gpu->processes)
        if (other->util)
            return process->util;
    return gpu->busy;
}

bool tenancy_take_samples(struct supervisor *supervisor, const struct gpu_samples *samples)
{
    const struct plan *plan = &supervisor->plan;
    int64_t now_ms = clock_steady_ms();
    int64_t span_ms = MIN(now_ms - supervisor->tenancy.sampled_ms, GAP_MAX_MS);
    struct gpu_process use = {0};
    bool busy = false;

    supervisor->tenancy.sampled_ms = now_ms;
    meter_begin_gpus(supervisor, span_ms);
    vec_each (gpu, &samples->gpus) {
        meter_add_gpu(supervisor, &(struct gpu_process){.milliwatts = gpu->spare_milliwatts},
                      span_ms);
        vec_each (process, &gpu->processes) {
            if (!process_is_ours(process->pid))
                continue;
            meter_add_gpu(supervisor, process, span_ms);
            use.mem_mib += process->mem_mib;
            use.util += process->util;
            busy |= is_working(gpu, process);
        }
    }
    report(supervisor, use, busy);
    if (supervisor->tenancy.measured_ms >= SETTLING_MS)
        give_notices(supervisor);
    /* One that has all of its job's share is the agent's to judge. */
    return step_limit_mib(plan) && step_limit_mib(plan) != job_limit_mib(plan) &&
           use.mem_mib > step_limit_mib(plan) && accuse(supervisor, false, use.mem_mib);
}

bool tenancy_take_excess(struct supervisor *supervisor, const struct gpu_excess *excess)
{
    return job_limit_mib(&supervisor->plan) && accuse(supervisor, true, excess->used_mib);
}

void tenancy_before_signal(struct supervisor *supervisor, int signal)
{
    if (!bitmap_has(&supervisor->tenancy.means, MEANS_MPS) || supervisor->tenancy.has_detached)
        return;

    AUTO(mps) mps = mps_of(&supervisor->plan);
    mps_detach_clients(&mps, signal);
    supervisor->tenancy.has_detached = signal == SIGKILL;
}
