#include "sched/need.h"

#include <errno.h>

#define INVALID_MEMORY "Memory specification can not be satisfied"

static bool within(int64_t number, int64_t min, int64_t max)
{
    return number >= min && number <= max;
}

int need_init(struct need *need, const struct demand *demand, struct error *err)
{
    if (!within(demand->ntasks, 0, TASKS_MAX) || !within(demand->ntasks_per_node, 0, TASKS_MAX))
        return error_set(err, EINVAL,
                         "Task count specification invalid\nthe most is %d on one node", TASKS_MAX);
    if (!within(demand->cpus_per_task, 0, INT32_MAX) || !within(demand->cpus_per_gpu, 0, INT32_MAX))
        return error_set(err, EINVAL, "CPU count specification invalid");
    if (!within(demand->mem_mib, MEM_ALL, MEM_MAX_MIB) ||
        !within(demand->mem_per_cpu_mib, 0, MEM_MAX_MIB) ||
        !within(demand->mem_per_gpu_mib, 0, MEM_MAX_MIB))
        return error_set(err, EINVAL, INVALID_MEMORY);

    AUTO(need)
    parsed = {
        .tasks = demand_tasks(demand),
        .cpus = demand_cpus(demand),
        .mem_mib = demand->mem_per_cpu_mib ? 0 : demand_mem_mib(demand),
        .mem_per_cpu_mib = demand->mem_per_cpu_mib,
    };
    if (gpu_asks_parse(&parsed.gpus, demand, err) < 0 ||
        gres_asks_parse(&parsed.gres, demand, err) < 0)
        return -1;
    *need = TAKE(parsed);
    return 0;
}

void need_done(struct need *need)
{
    gpu_asks_done(&need->gpus);
    gres_specs_done(&need->gres);
}

struct job_defaults need_defaults(const struct partition *partition,
                                  const struct settings *settings)
{
    struct job_defaults own = partition->defaults;
    const struct job_defaults *general = &settings->defaults;

    own.cpus_per_gpu = own.cpus_per_gpu ?: general->cpus_per_gpu;
    own.mem_per_gpu_mib = own.mem_per_gpu_mib ?: general->mem_per_gpu_mib;
    /* Per CPU and per node are two ways to say one thing, so they are inherited together. */
    if (!own.mem_per_cpu_mib && !own.mem_per_node_mib) {
        own.mem_per_cpu_mib = general->mem_per_cpu_mib;
        own.mem_per_node_mib = general->mem_per_node_mib;
    }
    if (!own.max_mem_per_cpu_mib && !own.max_mem_per_node_mib) {
        own.max_mem_per_cpu_mib = general->max_mem_per_cpu_mib;
        own.max_mem_per_node_mib = general->max_mem_per_node_mib;
    }
    return own;
}

static void default_memory(struct demand *demand, bool has_gpus,
                           const struct job_defaults *defaults, enum memory_policy policy)
{
    if (has_gpus && defaults->mem_per_gpu_mib)
        demand->mem_per_gpu_mib = defaults->mem_per_gpu_mib;
    else if (defaults->mem_per_cpu_mib)
        demand->mem_per_cpu_mib = defaults->mem_per_cpu_mib;
    else if (defaults->mem_per_node_mib)
        demand->mem_mib = defaults->mem_per_node_mib;
    else if (policy == MEMORY_SCHEDULED || defaults->max_mem_per_cpu_mib ||
             defaults->max_mem_per_node_mib)
        demand->mem_mib = MEM_ALL;
}

static int64_t divide_up(int64_t amount, int64_t by)
{
    return amount / by + (amount % by != 0);
}

/* As in Slurm, a job that wants more than MaxMemPerCPU is given more CPUs to go with it. */
static void fit_memory_per_cpu(struct demand *demand, int64_t max_mib)
{
    int64_t mem_mib = demand_mem_mib(demand), cpus = divide_up(mem_mib, max_mib);

    if (cpus <= demand_cpus(demand))
        return;
    demand->cpus_per_task = divide_up(cpus, demand_tasks(demand));
    if (demand->mem_per_cpu_mib)
        demand->mem_per_cpu_mib = divide_up(mem_mib, demand_cpus(demand));
}

void need_apply_defaults(struct demand *demand, const struct job_defaults *defaults,
                         enum memory_policy policy)
{
    AUTO(gpu_asks) gpus = {0};

    gpu_asks_parse(&gpus, demand, NULL);
    if (gpus.count && !demand->cpus_per_task && !demand->cpus_per_gpu)
        demand->cpus_per_gpu = defaults->cpus_per_gpu;
    if (!demand_mem_mib(demand)) {
        demand->mem_per_gpu_mib = 0;
        default_memory(demand, gpus.count > 0, defaults, policy);
    }
    /* "All" is all that the limits allow. */
    if (demand->mem_mib == MEM_ALL &&
        (defaults->max_mem_per_cpu_mib || defaults->max_mem_per_node_mib)) {
        demand->mem_per_cpu_mib = defaults->max_mem_per_cpu_mib;
        demand->mem_mib = demand->mem_per_cpu_mib ? 0 : defaults->max_mem_per_node_mib;
    }
    if (defaults->max_mem_per_cpu_mib)
        fit_memory_per_cpu(demand, defaults->max_mem_per_cpu_mib);
}
