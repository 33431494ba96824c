#include "sched/need.h"

#include "base/buf.h"
#include "base/str.h"

struct need need_of(const struct shape *shape, const struct demand *demand, struct portion portion)
{
    bool by_socket = demand->gpus_per_socket && demand->sockets_per_node;

    return (struct need){
        .tasks = demand->overcommit ? 1 : portion.tasks,
        .cpus = shape_cpus(shape, demand, portion),
        .threads_per_core = demand->threads_per_core,
        .tasks_per_core = demand->ntasks_per_core,
        .mem_mib = demand->mem_per_cpu_mib ? 0 : shape_mem_mib(shape, demand, portion),
        .mem_per_cpu_mib = demand->mem_per_cpu_mib,
        .gpus = &shape->gpus,
        .gpu_factor = shape_gpu_factor(shape, portion),
        .gpus_per_socket = by_socket ? gpu_asks_total(&shape->gpus) / demand->sockets_per_node : 0,
        .near_gpus = demand->enforce_binding,
        .gres = &shape->gres,
        .share = shape->share,
    };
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

/* Any way of asking for GPUs, or for none, speaks for all the other ways. */
static bool speaks_of(const struct demand *demand, const char *name)
{
    struct demand rest = *demand;
    AUTO(gres_specs) own = {0};

    rest.gres = NULL;
    gres_list_parse(&own, demand->gres, NULL);
    vec_each (spec, &own)
        if (str_equal(spec->name, name) || strcasecmp(spec->name, "none") == 0 ||
            (gres_is_of_gpus(spec->name) && gres_is_of_gpus(name)))
            return true;
    return gres_is_of_gpus(name) && (gres_given(&rest) || demand->ntasks_per_gpu);
}

char *need_default_gres(const struct demand *demand, const struct partition *partition)
{
    struct buf list = {0};

    if (demand->gres)
        buf_add_str(&list, demand->gres);
    vec_each (spec, &partition->default_gres) {
        AUTO_FREE char *item = gres_spec_format(spec);

        if (!speaks_of(demand, spec->name)) {
            buf_separate(&list, ",");
            buf_add_str(&list, item);
        }
    }
    return list.data;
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
    struct totals totals = shape_totals(demand);
    int64_t cpus = divide_up(totals.mem_mib, max_mib);

    if (cpus <= totals.cpus)
        return;
    demand->cpus_per_task = divide_up(cpus, totals.tasks);
    if (demand->mem_per_cpu_mib)
        demand->mem_per_cpu_mib = divide_up(totals.mem_mib, MAX(shape_totals(demand).cpus, 1));
}

void need_apply_defaults(struct demand *demand, const struct job_defaults *defaults,
                         enum memory_policy policy)
{
    struct totals totals = shape_totals(demand);

    if (totals.gpus && !demand->cpus_per_task && !demand->cpus_per_gpu)
        demand->cpus_per_gpu = defaults->cpus_per_gpu;
    if (!totals.mem_mib) {
        demand->mem_per_gpu_mib = 0;
        default_memory(demand, totals.gpus > 0, defaults, policy);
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
