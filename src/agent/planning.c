#include "agent/planning.h"

#include <errno.h>
#include <inttypes.h>

#include "agent/confinement.h"
#include "agent/stock.h"
#include "agent/visibility.h"
#include "base/str.h"

enum {
    MIG_CAPABILITIES = 4608, /* the driver numbers 135 for each of 32 GPUs, and 3 more */
    DRM_MAJOR = 226,
    DRM_MINORS = 256,
};

static int kernel_cpu(const struct agent *agent, int cpu)
{
    const struct machine *machine = stock_machine(agent->stock);

    return (int)machine->os_cpus.items[inventory_machine_cpu(&agent->node.inventory, machine, cpu)];
}

static struct bitmap kernel_cpus(const struct agent *agent, const struct bitmap *cpus, bool all)
{
    const struct ints *numbers = &stock_machine(agent->stock)->os_cpus;
    struct bitmap result = {0};

    bitmap_each (cpu, cpus)
        bitmap_set(&result, kernel_cpu(agent, cpu));
    for (size_t cpu = 0; all && cpu < numbers->count; cpu++)
        bitmap_set(&result, (int)numbers->items[cpu]);
    return result;
}

static struct memory_limit memory_limit_of(int64_t mib, const struct cgroup_settings *settings)
{
    if (!mib || settings->no_memory)
        return (struct memory_limit){0};
    return (struct memory_limit){MAX(mib * settings->ram_percent / 100, 1),
                                 settings->free_swap ? -1 : mib * settings->swap_percent / 100};
}

/* A reload may have left out a GPU that a job still has. */
static int find_gpus(const struct inventory *inventory, const struct grant *grant,
                     struct gpu_refs *gpus, struct error *err)
{
    vec_each (granted, &grant->gpus) {
        int index = grant_find_gpu(granted, &inventory->gpus);
        int spare = grant_find_gpu(granted, &inventory->left_out);

        if (index < 0 && spare < 0)
            return error_set(err, ENODEV, "the GPU %s has gone from the node",
                             granted->uuid ?: granted->file);
        *vec_push(gpus) =
            index >= 0 ? &inventory->gpus.items[index] : &inventory->left_out.items[spare];
    }
    return 0;
}

typedef void rule_fn(struct fence *fence, int64_t major, int64_t minor);

static void rule_on_files(struct fence *fence, rule_fn *rule, const struct device_files *files)
{
    vec_each (file, files)
        if (visibility_can_fence(file->major))
            rule(fence, file->major, file->minor);
}

static void rule_on_gpu(struct fence *fence, rule_fn *rule, const struct gpu *gpu)
{
    if (gpu->file && visibility_can_fence(gpu->major))
        rule(fence, gpu->major, gpu->minor);
    rule_on_files(fence, rule, &gpu->more_files);
}

/* Slices can be made at any time, so every capability is denied, that of making them too. */
static void deny_gpus(struct fence *fence, const struct gpu_list *gpus)
{
    vec_each (gpu, gpus) {
        const struct device_file *own =
            device_files_find(&gpu->more_files, gpu_slice_file(gpu) ?: "");
        int64_t major = own ? own->major : 0;

        rule_on_gpu(fence, fence_deny, gpu);
        if (visibility_can_fence(major))
            fence_deny_first(fence, major, MIG_CAPABILITIES);
    }
}

static bool holds_device(const struct grant *grant, const struct gres_item *item)
{
    vec_each (gres, &grant->gres)
        if (item->files.count && str_equal(gres->file, item->files.items[0].path))
            return true;
    return false;
}

/* An NVIDIA machine's /dev/dri is left open: it gives nothing without the GPU's own file. */
static bool may_compute_through_drm(const struct agent *agent)
{
    const struct inventory *inventory = &agent->node.inventory;
    bool drm =
        agent->setup.autodetect == AUTODETECT_RSMI || agent->setup.autodetect == AUTODETECT_ONEAPI;
    bool nvidia = false, unknown = false;

    vec_each (gpu, &inventory->gpus) {
        drm |= gpu->vendor == GPU_AMD || gpu->vendor == GPU_INTEL ||
               str_after(gpu->file ?: "", "/dev/dri/");
        nvidia |= gpu->vendor == GPU_NVIDIA;
        unknown |= !gpu->file && gpu->problem;
    }
    return drm || (unknown && !nvidia);
}

/* A GPU that is only counted could be behind any file. */
static bool has_counted_gpu(const struct gpu_refs *gpus)
{
    vec_each (gpu, gpus)
        if (!(*gpu)->file && (*gpu)->vendor != GPU_SIMULATED)
            return true;
    return false;
}

/* Every number that a GPU of its kind could have is denied, so one that turns up later is too. */
struct fence planning_fence_gpus(const struct agent *agent)
{
    const struct inventory *inventory = &agent->node.inventory;
    struct fence fence = {0};

    if (may_compute_through_drm(agent))
        fence_deny_first(&fence, DRM_MAJOR, DRM_MINORS);
    fence_deny_first(&fence, NVIDIA_MAJOR, NVIDIA_GPU_MINORS);
    deny_gpus(&fence, &inventory->gpus);
    deny_gpus(&fence, &inventory->left_out);
    return fence;
}

static struct fence fence_around(const struct agent *agent, const struct grant *grant,
                                 const struct gpu_refs *gpus)
{
    const struct inventory *inventory = &agent->node.inventory;
    struct fence fence = planning_fence_gpus(agent);

    vec_each (item, &inventory->gres)
        rule_on_files(&fence, fence_deny, &item->files);

    vec_each (gpu, gpus)
        rule_on_gpu(&fence, fence_allow, *gpu);
    vec_each (item, &inventory->gres)
        if (holds_device(grant, item))
            rule_on_files(&fence, fence_allow, &item->files);
    return fence;
}

static void plan_cpus(const struct agent *agent, struct plan *plan, const struct bitmap *cpus)
{
    const struct inventory *inventory = &agent->node.inventory;
    int64_t per_socket = MAX(inventory->cpus / inventory->sockets, 1);

    bitmap_each (cpu, cpus)
        *vec_push(&plan->cpus) = (struct planned_cpu){
            cpu, kernel_cpu(agent, cpu), cpu / inventory->cpus_per_core, cpu / per_socket};
}

/* Behind a fence users count a step's GPUs from 0, as its libraries do. */
static void plan_gpus(const struct inventory *inventory, struct plan *plan,
                      const struct gpu_refs *gpus, bool fenced)
{
    vec_each (each, gpus) {
        const struct gpu *gpu = *each;
        struct granted_gpu name = grant_name_gpu(gpu);
        int64_t index = grant_find_gpu(&name, &inventory->gpus);
        struct planned_gpu *planned = vec_push(&plan->gpus);

        *planned = (struct planned_gpu){index, fenced || index < 0 ? each - gpus->items : index,
                                        str_copy(gpu->type),
                                        .names = visibility_names(inventory, gpus, gpu, fenced)};
        planned->uuid = str_copy(gpu->uuid);
        planned->pci = str_copy(gpu->pci);
        planned->is_nvidia = gpu->vendor == GPU_NVIDIA;
        planned->limits_memory = gpu->limits_memory;
        bitmap_add_all(&planned->cpus, &gpu->cpus);
    }
}

static void plan_confinement(const struct agent *agent, struct plan *plan,
                             const struct cgroup *job_cgroup)
{
    const struct cgroup_settings *settings = &plan->settings.cgroup;
    const struct grant *of_job = launch_job_grant(&plan->launch),
                       *of_step = launch_step_grant(&plan->launch);
    AUTO_FREE char *name = str_format("job_%" PRId64, plan->launch.job.id);

    plan->job_cgroup = job_cgroup ? cgroup_copy(job_cgroup)
                                  : confinement_cgroup(&agent->cgroup, agent->node.spool_id, name);
    plan->job_cpus = kernel_cpus(agent, &of_job->cpus, settings->no_cpus);
    plan->step_cpus = kernel_cpus(agent, &of_step->cpus, settings->no_cpus);
    plan_cpus(agent, plan, &of_step->cpus);
    plan->job_memory = memory_limit_of(of_job->mem_mib, settings);
    plan->step_memory = memory_limit_of(of_step->mem_mib, settings);
}

int planning_make(const struct agent *agent, struct launch *launch, const struct cgroup *job_cgroup,
                  struct plan *out, struct error *err)
{
    const struct inventory *inventory = &agent->node.inventory;
    AUTO(plan)
    plan = {TAKE(*launch), settings_copy(&agent->setup.settings), str_copy(agent->node.boot_id),
            str_copy(agent->layout.conf)};
    const struct grant *grant = launch_step_grant(&plan.launch);
    bool is_hook = step_is_hook(&plan.launch.step.key);
    struct gpu_refs gpus = {0};
    /* An Epilog has to run even if a GPU has gone. */
    int result = find_gpus(inventory, grant, &gpus, is_hook ? NULL : err) < 0 && !is_hook ? -1 : 0;

    if (!is_hook)
        plan_confinement(agent, &plan, job_cgroup);

    bool fenced = !plan.settings.cgroup.no_fence && !has_counted_gpu(&gpus) &&
                  (plan.job_cgroup.unified_fence || plan.job_cgroup.devices);
    if (fenced)
        plan.fence = fence_around(agent, grant, &gpus);
    plan.gpu_variables = visibility_variables(inventory, &gpus, fenced);
    plan.job_gpus = grant_gpu_indexes(launch_job_grant(&plan.launch), &inventory->gpus);
    if (!is_hook)
        plan_gpus(inventory, &plan, &gpus, fenced);
    vec_free(&gpus);
    if (result == 0)
        *out = TAKE(plan);
    return result;
}
