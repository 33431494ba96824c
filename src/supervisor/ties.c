#include "supervisor/ties.h"

#include <ctype.h>
#include <inttypes.h>
#include <stdio.h>
#include <unistd.h>

#include "base/env.h"
#include "base/str.h"
#include "model/gres.h"
#include "os/affinity.h"
#include "supervisor/cpu_choice.h"
#include "supervisor/gpu_choice.h"
#include "supervisor/notice.h"

enum {
    VARIABLE_MAX_BYTES = 127 << 10
};

void ties_done(struct ties *ties)
{
    binding_done(&ties->cpu);
    binding_done(&ties->gpu);
    binding_done(&ties->memory);
    bitmaps_done(&ties->cpus);
    bitmaps_done(&ties->gpus);
    ints_done(&ties->cpu_nodes);
}

static bool is_batch(const struct plan *plan)
{
    return plan->launch.step.key.id == STEP_BATCH;
}

/* A step that says nothing of GPUs asks for them as its job did. */
static const struct demand *gpu_demand(const struct launch *launch)
{
    return gres_given(&launch->step.spec.demand) ? &launch->step.spec.demand
                                                 : &launch->job.spec.demand;
}

static int64_t cpus_per_task(const struct launch *launch)
{
    const struct demand *step = &launch->step.spec.demand, *job = &launch->job.spec.demand;
    const struct demand *demand = step->cpus_per_task || step->cpus_per_gpu ? step : job;
    const struct grant *grant = launch_step_grant(launch);

    return demand->cpus_per_task
               ?: MAX(demand->cpus_per_gpu * (int64_t)grant->gpus.count / grant->tasks, 1);
}

static int node_of_cpu(const struct ties *ties, int64_t number, int otherwise)
{
    return (size_t)number < ties->cpu_nodes.count ? (int)ties->cpu_nodes.items[number] : otherwise;
}

static struct cpu_request request_cpus(const struct ties *ties, const struct plan *plan,
                                       const struct task_rules *rules)
{
    const struct launch *launch = &plan->launch;
    struct cpu_request request = {
        .tasks = launch_step_grant(launch)->tasks,
        .cpus_per_task = cpus_per_task(launch),
        .threads_per_core =
            launch->step.spec.demand.threads_per_core ?: launch->job.spec.demand.threads_per_core,
        .sockets = binding_spread(rules->distribution, 1),
        .cores = binding_spread(rules->distribution, 2),
        .binding = &ties->cpu,
        .automatic = plan->settings.binds_tasks && !is_batch(plan),
    };

    vec_each (cpu, &plan->cpus)
        *vec_push(&request.cpus) = (struct cpu){(int)cpu->number, (int)cpu->core, (int)cpu->socket,
                                                node_of_cpu(ties, cpu->number, (int)cpu->socket)};
    return request;
}

/* Also gives each task's CPUs in the node's order, which is how GPUs know theirs. */
static int tie_cpus(struct ties *ties, const struct plan *plan, const struct task_rules *rules,
                    struct bitmaps *in_order, struct error *err)
{
    struct cpu_request request = request_cpus(ties, plan, rules);
    AUTO(bitmaps) sets = {0};
    int result = cpu_choose(&request, &sets, err);

    ties->binds_cpus = cpu_choice_kind(&request) != BIND_NONE;
    vec_each (places, &sets) {
        struct bitmap *ids = vec_push(in_order);

        bitmap_each (place, places)
            bitmap_set(ids, (int)plan->cpus.items[place].id);
        *vec_push(&ties->cpus) = cpu_choice_numbers(&request, places);
    }
    vec_free(&request.cpus);
    return result;
}

/* What --gpus-per-task and --ntasks-per-gpu ask for. Returns whether it is of several types. */
static bool imply_gpu_binding(struct binding *binding, const struct launch *launch)
{
    const struct demand *demand = gpu_demand(launch);
    const struct grant *grant = launch_step_grant(launch);

    binding->count = launch->step.spec.demand.ntasks_per_gpu ?: demand->ntasks_per_gpu;
    if (binding->count) {
        binding->kind = BIND_SINGLE;
    } else if (demand->gpus_per_task && (int64_t)grant->gpus.count >= grant->tasks) {
        binding->kind = BIND_PER_TASK;
        binding->count = (int64_t)grant->gpus.count / grant->tasks;
    }
    return binding->kind == BIND_PER_TASK && strchr(demand->gpus_per_task, ',');
}

static void tie_gpus(struct ties *ties, const struct plan *plan, const struct bitmaps *task_cpus)
{
    struct gpu_request request = {.task_cpus = task_cpus, .binding = &ties->gpu};

    /* As in Slurm, a step's only task has all of its GPUs. */
    if (!plan->gpus.count || grants_tasks(&plan->launch.step.grants) == 1)
        return;
    if (!ties->gpu.kind)
        request.mixed = imply_gpu_binding(&ties->gpu, &plan->launch);
    if (!ties->gpu.kind || ties->gpu.kind == BIND_NONE)
        return;
    vec_each (gpu, &plan->gpus)
        *vec_push(&request.gpus) = (struct gpu_candidate){(int)gpu->id, gpu->type, &gpu->cpus};
    ties->gpus = gpu_choose(&request);
    vec_free(&request.gpus);
}

/* What the step leaves unsaid about CPUs is as TaskPluginParam says. */
static int read_rules(struct ties *ties, const struct plan *plan, const struct task_rules *rules,
                      struct error *err)
{
    const char *usual =
        plan->settings.binds_tasks && !is_batch(plan) ? plan->settings.cpu_bind : "";
    AUTO_FREE char *cpu_bind = str_format("%s,%s", usual ?: "", rules->cpu_bind ?: "");

    if (binding_parse(&ties->cpu, BIND_CPUS, cpu_bind, err) < 0 ||
        binding_parse(&ties->gpu, BIND_GPUS, rules->gpu_bind, err) < 0)
        return -1;
    return binding_parse(&ties->memory, BIND_MEMORY, rules->mem_bind, err);
}

int ties_make(struct ties *ties, const struct plan *plan, const struct task_rules *rules,
              struct error *err)
{
    AUTO(bitmaps) task_cpus = {0};

    if (read_rules(ties, plan, rules, err) < 0)
        return -1;
    if (ties->cpu.of_domains || ties->cpu.kind == BIND_DOMAINS || ties->memory.kind)
        ties->cpu_nodes = affinity_cpu_nodes();
    if (tie_cpus(ties, plan, rules, &task_cpus, err) < 0)
        return -1;
    tie_gpus(ties, plan, &task_cpus);
    return 0;
}

/* With ConstrainCores=no, only a binding keeps a task to its step's CPUs. */
static const struct bitmap *cpus_of(const struct ties *ties, const struct plan *plan, size_t task)
{
    bool is_free =
        plan->settings.cgroup.no_cpus && !ties->binds_cpus && !plan->settings.binds_tasks;

    return is_free ? &plan->step_cpus : &ties->cpus.items[task];
}

static struct bitmap memory_of(const struct ties *ties, const struct plan *plan, size_t task)
{
    struct bitmap nodes = {0};
    int64_t last_node = 0;

    vec_each (node, &ties->cpu_nodes)
        last_node = MAX(last_node, *node);
    if (ties->memory.kind == BIND_RANK)
        bitmap_set(&nodes, (int)((int64_t)task % (last_node + 1)));
    else if (ties->memory.list.count)
        bitmap_add_all(&nodes, binding_entry(&ties->memory, (int64_t)task));
    else
        bitmap_each (cpu, cpus_of(ties, plan, task))
            bitmap_set(&nodes, node_of_cpu(ties, cpu, 0));
    return nodes;
}

/* A task that the binding leaves with no GPU has the first, as in Slurm. */
static struct bitmap gpus_of(const struct ties *ties, const struct plan *plan, size_t task)
{
    struct bitmap places = {0};

    for (int place = 0; place < (int)plan->gpus.count; place++)
        if (!ties->gpus.count || bitmap_has(&ties->gpus.items[task], place))
            bitmap_set(&places, place);
    if (plan->gpus.count && !bitmap_count(&places))
        bitmap_set(&places, 0);
    return places;
}

struct bitmap ties_gpu_indexes(const struct ties *ties, const struct plan *plan, size_t task)
{
    AUTO(bitmap) places = gpus_of(ties, plan, task);
    struct bitmap indexes = {0};

    bitmap_each (place, &places)
        if (plan->gpus.items[place].index >= 0)
            bitmap_set(&indexes, (int)plan->gpus.items[place].index);
    return indexes;
}

static void tell_of_gpus(const struct ties *ties, const struct plan *plan, size_t task)
{
    AUTO(bitmap) places = gpus_of(ties, plan, task), indexes = ties_gpu_indexes(ties, plan, task);
    AUTO(bitmap) ids = {0}, all = {0};

    bitmap_each (place, &places)
        bitmap_set(&ids, (int)plan->gpus.items[place].id);
    vec_each (gpu, &plan->gpus)
        bitmap_set(&all, (int)gpu->id);

    AUTO_FREE char *usable = binding_format_mask(&ids), *granted = binding_format_mask(&all);
    AUTO_FREE char *global = bitmap_list(&indexes), *local = bitmap_list(&ids);
    AUTO_FREE char *choices = bitmap_list(&all);
    if (!bitmap_count(&ties->gpus.items[task]))
        dprintf(STDERR_FILENO,
                NOTICE_PREFIX "Bind request does not specify any devices within the allocation for "
                              "task %zu. Binding to the first device in the allocation instead. "
                              "The step's GPUs here are %s.\n",
                task, choices);
    if (ties->gpu.verbose)
        dprintf(STDERR_FILENO,
                "gpu-bind: usable_gres=%s; bit_alloc=%s; local_inx=0; global_list=%s; "
                "local_list=%s\n",
                usable, granted, global, local);
}

static void tell_of_mask(const char *what, const struct plan *plan, size_t task, int64_t rank,
                         const struct bitmap *set)
{
    AUTO_FREE char *mask = binding_format_mask(set);

    for (char *c = mask; *c; c++)
        *c = (char)tolower(*c);
    dprintf(STDERR_FILENO, "%s - %s, task %2" PRId64 " %2zu [%d]: mask %s set\n", what,
            plan->launch.node, rank, task, getpid(), mask);
}

static int bind_memory(const struct ties *ties, const struct plan *plan, size_t task, int64_t rank,
                       struct error *err)
{
    static const char *const titles[] = {
        [BIND_UNSAID] = "mem-bind=NONE", [BIND_NONE] = "mem-bind=NONE",
        [BIND_RANK] = "mem-bind=RANK",   [BIND_MAP] = "mem-bind=MAP",
        [BIND_MASK] = "mem-bind=MASK",   [BIND_LOCAL] = "mem-bind=LOC",
    };
    AUTO(bitmap) nodes = memory_of(ties, plan, task);
    bool binds = ties->memory.kind && ties->memory.kind != BIND_NONE && ties->cpu_nodes.count;

    if (binds && affinity_set_memory(&nodes, ties->memory.prefer, err) < 0)
        return error_hint(err, "`numactl -H` lists the nodes that --mem-bind can name.");
    if (ties->memory.verbose)
        tell_of_mask(titles[ties->memory.kind], plan, task, rank, &nodes);
    return 0;
}

int ties_apply(const struct ties *ties, const struct plan *plan, size_t task, int64_t rank,
               struct error *err)
{
    if (affinity_set_cpus(cpus_of(ties, plan, task), err) < 0 && ties->binds_cpus)
        return -1;
    if (ties->cpu.verbose)
        tell_of_mask("cpu-bind=MASK", plan, task, rank, cpus_of(ties, plan, task));
    if (ties->gpus.count)
        tell_of_gpus(ties, plan, task);
    return bind_memory(ties, plan, task, rank, err);
}

/* Each GPU has a "NAME=VALUE" for each variable that lists it. */
static void put_gpus(struct strv *env, const struct ties *ties, const struct plan *plan,
                     size_t task)
{
    AUTO(bitmap) places = gpus_of(ties, plan, task);
    AUTO(strv) lists = {0};

    vec_each (gpu, &plan->gpus) {
        vec_each (entry, &gpu->names) {
            AUTO_FREE char *name = str_copy(*entry);
            char *own = name;

            strsep(&own, "=");

            const char *list = env_get(&lists, name) ?: "";
            if (!bitmap_has(&places, (int)(gpu - plan->gpus.items)))
                own = "";
            env_move(&lists, name, str_format("%s%s%s", list, *list && *own ? "," : "", own));
        }
    }
    vec_each (list, &lists)
        env_apply(env, *list);
}

/* PREFIX, PREFIX_VERBOSE, PREFIX_TYPE and PREFIX_LIST. A NULL type removes them. */
static void describe(struct strv *env, const char *prefix, bool verbose, const char *type,
                     const char *list)
{
    const char *noise = verbose ? "verbose" : "quiet";
    AUTO_FREE char *whole = str_format("%s,%s%s", noise, type ?: "", list ?: "");
    const char *parts[][2] = {{"", whole}, {"_VERBOSE", noise}, {"_TYPE", type}, {"_LIST", list}};

    for (size_t i = 0; i < COUNT_OF(parts); i++) {
        AUTO_FREE char *name = str_format("%s%s", prefix, parts[i][0]);

        env_set(env, name, type ? parts[i][1] ?: "" : NULL);
    }
}

/* As in Slurm, whatever was worked out for the tasks is given as masks. */
static void put_cpus(struct strv *env, const struct ties *ties)
{
    const struct binding *cpu = &ties->cpu;
    AUTO(buf) masks = {0};

    if (!ties->binds_cpus || cpu->list.count) {
        describe(env, "SLURM_CPU_BIND", cpu->verbose, cpu->kind ? cpu->name : NULL, cpu->list_text);
        return;
    }
    vec_each (set, &ties->cpus) {
        AUTO_FREE char *mask = binding_format_mask(set);

        buf_separate(&masks, ",");
        buf_add_str(&masks, mask);
    }
    /* The kernel refuses to run a program with a longer variable. */
    describe(env, "SLURM_CPU_BIND", cpu->verbose,
             masks.length < VARIABLE_MAX_BYTES ? "mask_cpu:" : NULL, masks.data);
}

void ties_put_variables(struct strv *env, const struct ties *ties, const struct plan *plan,
                        size_t task)
{
    const struct binding *memory = &ties->memory;

    if (ties->gpus.count)
        put_gpus(env, ties, plan, task);
    put_cpus(env, ties);
    describe(env, "SLURM_MEM_BIND", memory->verbose, memory->kind ? memory->name : NULL,
             memory->list_text);
    env_set(env, "SLURM_MEM_BIND_PREFER", memory->prefer ? "prefer" : NULL);
}
