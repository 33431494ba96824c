#include "agent/planning.h"

#include <errno.h>
#include <inttypes.h>

#include "agent/confinement.h"
#include "base/str.h"

static int kernel_cpus(const struct machine *machine, const struct bitmap *cpus,
                       struct bitmap *numbers, struct error *err)
{
    bitmap_each (cpu, cpus) {
        if ((size_t)cpu >= machine->os_cpus.count)
            return error_set(err, ENODEV, "the node has fewer CPUs than when the job started");
        bitmap_set(numbers, (int)machine->os_cpus.items[cpu]);
    }
    return 0;
}

/* `err` NULL passes over those that have gone. */
static int gpu_indexes(const struct gpu_list *gpus, const struct strv *uuids,
                       struct bitmap *indexes, struct error *err)
{
    vec_each (uuid, uuids) {
        int index = gpu_list_find(gpus, *uuid);

        if (index >= 0)
            bitmap_set(indexes, index);
        else if (err)
            return error_set(err, ENODEV, "the GPU %s has gone from the node", *uuid);
    }
    return 0;
}

/* Every number that an NVIDIA GPU could have is denied, so one that turns up later is too. */
static struct fence fence_around(const struct gpu_list *gpus, const struct bitmap *granted)
{
    struct fence fence = {0};

    for (int minor = 0; minor < NVIDIA_GPU_MINORS; minor++)
        fence_deny(&fence, NVIDIA_MAJOR, minor);
    vec_each (gpu, gpus)
        if (gpu->file)
            fence_deny(&fence, gpu->major, gpu->minor);
    bitmap_each (index, granted)
        fence_allow(&fence, gpus->items[index].major, gpus->items[index].minor);
    return fence;
}

int planning_make(const struct agent *agent, struct launch *launch, const struct cgroup *job_cgroup,
                  struct plan *out, struct error *err)
{
    const struct node *node = &agent->node;
    AUTO(plan) plan = {TAKE(*launch), str_copy(node->boot_id), str_copy(agent->layout.conf)};
    const struct grant *of_job = &plan.launch.job.grant, *of_step = &plan.launch.step.grant;
    AUTO_FREE char *name = str_format("job_%" PRId64, plan.launch.job.id);

    gpu_indexes(&node->survey.gpus, &of_job->gpus, &plan.job_gpus, NULL);
    if (kernel_cpus(&node->machine, &of_job->cpus, &plan.job_cpus, err) < 0 ||
        kernel_cpus(&node->machine, &of_step->cpus, &plan.step_cpus, err) < 0 ||
        gpu_indexes(&node->survey.gpus, &of_step->gpus, &plan.step_gpus, err) < 0)
        return -1;
    plan.job_cgroup = job_cgroup ? cgroup_copy(job_cgroup)
                                 : confinement_cgroup(&agent->cgroup, node->spool_id, name);
    plan.fenced = plan.job_cgroup.unified_fence || plan.job_cgroup.devices;
    plan.fence = fence_around(&node->survey.gpus, &plan.step_gpus);
    *out = TAKE(plan);
    return 0;
}
