#include "model/shape.h"

#include <errno.h>
#include <inttypes.h>

#include "base/str.h"
#include "model/gpu_clocks.h"
#include "model/hostlist.h"

#define INVALID_NODES "Node count specification invalid\n"
#define INVALID_TASKS "Task count specification invalid\n"

static int64_t product(int64_t a, int64_t b)
{
    int64_t result;

    return __builtin_mul_overflow(a, b, &result) ? INT64_MAX : result;
}

static int check_ranges(const struct demand *demand, struct error *err)
{
    const struct {
        int64_t value, min, max;
        const char *refusal;
    } ranges[] = {
        {demand->nodes, 0, NODES_MAX, INVALID_NODES "--nodes"},
        {demand->max_nodes ?: demand->nodes, demand->nodes, INT32_MAX, INVALID_NODES "its maximum"},
        {demand->relative, 0, NODES_MAX, INVALID_NODES "--relative"},
        {demand->ntasks, 0, TASKS_MAX, INVALID_TASKS "--ntasks"},
        {demand->ntasks_per_node, 0, TASKS_PER_NODE_MAX, INVALID_TASKS "--ntasks-per-node"},
        {demand->ntasks_per_socket, 0, TASKS_PER_NODE_MAX, INVALID_TASKS "--ntasks-per-socket"},
        {demand->ntasks_per_core, 0, TASKS_PER_NODE_MAX, INVALID_TASKS "--ntasks-per-core"},
        {demand->ntasks_per_gpu, 0, TASKS_PER_NODE_MAX, INVALID_TASKS "--ntasks-per-gpu"},
        {demand->plane_size, 0, TASKS_MAX, INVALID_TASKS "the size of a plane"},
#define CPUS(member, option) \
    {demand->member, 0, INT32_MAX, "CPU count specification invalid\n" option}
        CPUS(cpus_per_task, "--cpus-per-task"),
        CPUS(cpus_per_gpu, "--cpus-per-gpu"),
        CPUS(min_cpus, "--mincpus"),
        CPUS(cores_per_socket, "--cores-per-socket"),
        CPUS(threads_per_core, "--threads-per-core"),
        {demand->sockets_per_node, 0, BITMAP_LIMIT, INVALID_NODES "--sockets-per-node"},
#define MEMORY(member, min, option) \
    {demand->member, min, MEM_MAX_MIB, "Memory specification can not be satisfied\n" option}
        MEMORY(mem_mib, MEM_ALL, "--mem"),
        MEMORY(mem_per_cpu_mib, 0, "--mem-per-cpu"),
        MEMORY(mem_per_gpu_mib, 0, "--mem-per-gpu"),
    };

    for (size_t i = 0; i < COUNT_OF(ranges); i++)
        if (ranges[i].value < ranges[i].min || ranges[i].value > ranges[i].max)
            return error_set(err, EINVAL, "%s must be from %" PRId64 " to %" PRId64,
                             ranges[i].refusal, MAX(ranges[i].min, 1), ranges[i].max);
    return 0;
}

static int read_names(struct strv *names, const char *list, struct error *err)
{
    if (list && hostlist_expand(names, list, err) < 0)
        return error_wrap(err, "Invalid node name specified");
    strv_sort(names);
    return 0;
}

static int64_t count_name(const struct strv *names, const char *name)
{
    return (int64_t)(vec_search(each, names, strcmp(*each, name) > 0) -
                     vec_search(each, names, strcmp(*each, name) >= 0));
}

static int read_lists(struct shape *shape, const struct demand *demand, struct error *err)
{
    if (read_names(&shape->nodelist, demand->nodelist, err) < 0 ||
        read_names(&shape->exclude, demand->exclude, err) < 0)
        return -1;
    vec_each (name, &shape->nodelist) {
        shape->listed += !str_equal(name[0], name[1]);
        if (count_name(&shape->exclude, *name))
            return error_set(err, EINVAL,
                             "Invalid node name specified\n%s is both required and excluded",
                             *name);
    }
    if (demand->distribution != DISTRIBUTION_ARBITRARY)
        return 0;
    if (!shape->listed || (shape->tasks && shape->tasks != (int64_t)shape->nodelist.count))
        return error_set(err, EINVAL,
                         INVALID_TASKS "an arbitrary distribution needs --nodelist or "
                                       "SLURM_HOSTFILE, with a name for each task");
    shape->tasks = (int64_t)shape->nodelist.count;
    shape->min_nodes = shape->max_nodes = shape->listed;
    return 0;
}

static int read_node_gpus(struct gpu_asks *asks, const struct demand *demand, struct error *err)
{
    AUTO(gpu_asks) per_node = {0}, per_socket = {0};

    if (gpu_asks_parse_gres(asks, demand, err) < 0 ||
        gpu_asks_parse(&per_node, demand->gpus_per_node, err) < 0 ||
        gpu_asks_parse(&per_socket, demand->gpus_per_socket, err) < 0)
        return -1;
    if (per_socket.count && !demand->sockets_per_node)
        return error_set(err, EINVAL, INVALID_GRES "--gpus-per-socket needs --sockets-per-node");
    gpu_asks_multiply(&per_socket, demand->sockets_per_node);
    return gpu_asks_merge(asks, &per_node, err) ?: gpu_asks_merge(asks, &per_socket, err);
}

/*
 * How many times `part` goes into `whole`, or 0 if not evenly or not for their types. If only one
 * of them gives a type, both have it afterwards.
 */
static int64_t ratio(struct gpu_asks *whole, struct gpu_asks *part)
{
    int64_t total = gpu_asks_total(whole), each = gpu_asks_total(part);
    struct gpu_ask *a = whole->items, *b = part->items;

    if (total % each || (a->type && b->type && strcasecmp(a->type, b->type) != 0))
        return 0;
    if (whole->count == 1 && part->count == 1) {
        a->type = a->type ?: str_copy(b->type);
        b->type = b->type ?: str_copy(a->type);
    }
    return total / each;
}

static int refuse_mix(const char *a, const char *b, struct error *err)
{
    return error_set(err, EINVAL,
                     INVALID_GRES "%s and %s ask for different numbers or types of GPUs; give only "
                                  "one of them",
                     a, b);
}

static int tie_to_nodes(struct shape *shape, struct gpu_asks *per_job, struct gpu_asks *per_task,
                        struct error *err)
{
    int64_t nodes = per_job->count ? ratio(per_job, &shape->gpus) : 0;
    int64_t room = per_task->count ? gpu_asks_total(&shape->gpus) / gpu_asks_total(per_task) : 0;

    if (per_job->count) {
        if (nodes < shape->min_nodes || nodes > shape->max_nodes)
            return refuse_mix("--gpus", "--gres or --gpus-per-node", err);
        shape->min_nodes = shape->max_nodes = nodes;
        if (nodes == 1 && gpu_asks_merge(&shape->gpus, per_job, err) < 0)
            return -1;
    }
    if (per_task->count) {
        if (!room || room < shape->tasks_per_node)
            return refuse_mix("--gpus-per-task", "--gres or --gpus-per-node", err);
        ratio(&shape->gpus, per_task);
        shape->tasks_per_node = shape->tasks_per_node ?: room;
    }
    if (shape->tasks_per_gpu)
        shape->tasks_per_node = product(TAKE(shape->tasks_per_gpu), gpu_asks_total(&shape->gpus));
    return 0;
}

static int tie_to_tasks(struct shape *shape, struct gpu_asks *per_job, struct gpu_asks *per_task,
                        struct error *err)
{
    int64_t tasks = per_job->count ? ratio(per_job, per_task) : shape->tasks;

    if (shape->tasks_per_gpu)
        return refuse_mix("--gpus-per-task", "--ntasks-per-gpu", err);
    if (per_job->count && (!tasks || (shape->tasks && shape->tasks != tasks)))
        return refuse_mix("--gpus", "--gpus-per-task", err);
    shape->tasks = tasks;
    shape->basis = GPUS_PER_TASK;
    shape->gpus = TAKE(*per_task);
    return 0;
}

static int tie_to_job(struct shape *shape, struct gpu_asks *per_job, struct error *err)
{
    int64_t per_gpu = shape->tasks_per_gpu;

    if (!per_job->count) /* --ntasks-per-gpu alone */
        *vec_push(per_job) = (struct gpu_ask){NULL, shape->tasks ? MAX(shape->tasks / per_gpu, 1)
                                                                 : shape->min_nodes};
    if (per_gpu && shape->tasks && shape->tasks != per_gpu * gpu_asks_total(per_job))
        return error_set(err, EINVAL,
                         INVALID_TASKS
                         "--ntasks has to be --ntasks-per-gpu times the number of GPUs");
    shape->tasks = per_gpu ? per_gpu * gpu_asks_total(per_job) : shape->tasks;
    shape->basis = GPUS_PER_JOB;
    shape->gpus = TAKE(*per_job);
    /* Several types stay together, on one node. */
    shape->job_gpus = shape->gpus.count > 1 ? 1 : shape->gpus.items[0].count;
    shape->gpus.items[0].count /= shape->job_gpus;
    shape->tasks_per_gpu *= gpu_asks_total(&shape->gpus);
    if (shape->job_gpus < shape->min_nodes)
        return error_set(err, EINVAL,
                         INVALID_GRES "--gpus has to give each node one at least; for several "
                                      "types on several nodes, use --gpus-per-node");
    shape->max_nodes = MIN(shape->max_nodes, shape->job_gpus);
    return 0;
}

static int read_gpus(struct shape *shape, const struct demand *demand, struct error *err)
{
    AUTO(gpu_asks) per_job = {0}, per_task = {0};

    if (read_node_gpus(&shape->gpus, demand, err) < 0 ||
        gpu_asks_parse(&per_job, demand->gpus, err) < 0 ||
        gpu_asks_parse(&per_task, demand->gpus_per_task, err) < 0)
        return -1;
    if (shape->gpus.count)
        return tie_to_nodes(shape, &per_job, &per_task, err);
    if (per_task.count)
        return tie_to_tasks(shape, &per_job, &per_task, err);
    return per_job.count || shape->tasks_per_gpu ? tie_to_job(shape, &per_job, err) : 0;
}

static int read_others(struct shape *shape, const struct demand *demand, struct error *err)
{
    AUTO(gres_specs) asks = {0};

    if (gres_asks_parse(&asks, demand, err) < 0)
        return -1;
    vec_each (ask, &asks) {
        enum share_kind kind = gres_share_kind(ask->name);

        if (kind && shape->share.kind)
            return error_set(err, EINVAL,
                             INVALID_GRES "a job has one share of a GPU on each node, and this "
                                          "asks for %s and for %s; keep one of them",
                             share_names[shape->share.kind], ask->name);
        if (kind && kind != SHARE_GPUMEM && shape->gpus.count)
            return error_set(err, EINVAL,
                             INVALID_GRES "%s is a part of one GPU, and cannot go with whole GPUs; "
                                          "ask for one or the other",
                             ask->name);
        if (kind)
            shape->share = (struct share_ask){kind, TAKE(ask->type), ask->count};
        else
            *vec_push(&shape->gres) = TAKE(*ask);
    }
    return 0;
}

static int check_clocks(const struct shape *shape, const struct demand *demand, struct error *err)
{
    if (demand->gpu_freq && shape->share.kind && !shape->gpus.count)
        return error_set(err, EINVAL,
                         INVALID_GRES "--gpu-freq would change the clocks for the GPU's other jobs "
                                      "too; ask for a whole GPU");
    return gpu_clocks_parse(&(struct gpu_clocks){0}, demand->gpu_freq, err);
}

static int settle_nodes(struct shape *shape, const struct demand *demand, struct error *err)
{
    if (!shape->tasks) {
        shape->tasks_per_node = MAX(shape->tasks_per_node, 1);
        if (!demand->nodes && shape->basis != GPUS_PER_JOB)
            shape->max_nodes = shape->min_nodes;
        return 0;
    }

    int64_t needed = (shape->tasks - 1) / (shape->tasks_per_node ?: TASKS_PER_NODE_MAX) + 1;
    if (needed > shape->max_nodes || shape->tasks > TASKS_MAX)
        return error_set(err, EINVAL,
                         INVALID_TASKS "%" PRId64 " tasks do not fit on %" PRId64
                                       " node%s at %" PRId64 " each",
                         shape->tasks, shape->max_nodes, str_plural(shape->max_nodes),
                         shape->tasks_per_node ?: TASKS_PER_NODE_MAX);
    shape->min_nodes = MAX(shape->min_nodes, needed);
    shape->max_nodes = MIN(shape->max_nodes, shape->tasks);
    if (shape->tasks_per_node && !demand->nodes && shape->basis != GPUS_PER_JOB &&
        demand->ntasks_per_node)
        shape->max_nodes = shape->min_nodes;
    return 0;
}

int shape_init(struct shape *shape, const struct demand *demand, struct error *err)
{
    AUTO(shape)
    made = {
        .min_nodes = MAX(demand->nodes, 1),
        .max_nodes = MIN(demand->max_nodes ?: demand->nodes ?: NODES_MAX, NODES_MAX),
        .tasks = demand->ntasks,
        .tasks_per_node = demand->ntasks_per_node,
        .tasks_per_gpu = demand->ntasks_per_gpu,
    };

    if (check_ranges(demand, err) < 0 || read_lists(&made, demand, err) < 0)
        return -1;
    made.min_nodes = MAX(made.min_nodes, MIN(made.listed, made.max_nodes));
    made.min_nodes = MIN(made.min_nodes, made.tasks ?: NODES_MAX); /* each has a task at least */
    if (read_gpus(&made, demand, err) < 0 || read_others(&made, demand, err) < 0 ||
        check_clocks(&made, demand, err) < 0 || settle_nodes(&made, demand, err) < 0)
        return -1;
    made.min_nodes = MIN(made.min_nodes, made.max_nodes);
    *shape = TAKE(made);
    return 0;
}

void shape_done(struct shape *shape)
{
    gpu_asks_done(&shape->gpus);
    free(TAKE(shape->share.type));
    gres_specs_done(&shape->gres);
    strv_done(&shape->nodelist);
    strv_done(&shape->exclude);
}

int64_t shape_lists(const struct shape *shape, const char *node)
{
    return count_name(&shape->nodelist, node);
}

bool shape_admits(const struct shape *shape, const char *node)
{
    return !count_name(&shape->exclude, node) &&
           (shape->listed < shape->max_nodes || shape_lists(shape, node));
}

int64_t shape_gpu_factor(const struct shape *shape, struct portion portion)
{
    return shape->basis == GPUS_PER_NODE   ? 1
           : shape->basis == GPUS_PER_TASK ? portion.tasks
                                           : portion.gpus;
}

static int64_t gpus_of(const struct shape *shape, struct portion portion)
{
    return product(gpu_asks_total(&shape->gpus), shape_gpu_factor(shape, portion));
}

int64_t shape_cpus(const struct shape *shape, const struct demand *demand, struct portion portion)
{
    int64_t for_tasks =
        product(demand->overcommit ? 1 : portion.tasks, MAX(demand->cpus_per_task, 1));
    int64_t for_gpus = product(demand->cpus_per_gpu, gpus_of(shape, portion));

    return MAX(MAX(for_tasks, for_gpus), demand->min_cpus);
}

int64_t shape_mem_mib(const struct shape *shape, const struct demand *demand,
                      struct portion portion)
{
    if (demand->mem_per_gpu_mib)
        return product(demand->mem_per_gpu_mib, gpus_of(shape, portion));
    if (demand->mem_per_cpu_mib)
        return product(demand->mem_per_cpu_mib, shape_cpus(shape, demand, portion));
    return demand->mem_mib;
}

/* The whole job as if it were one portion, on one node that has everything of all of its nodes. */
static struct portion fold(struct shape *shape, struct demand *demand)
{
    int64_t nodes = shape->min_nodes;

    if (shape->basis == GPUS_PER_NODE)
        gpu_asks_multiply(&shape->gpus, nodes);
    if (demand->mem_mib != MEM_ALL)
        demand->mem_mib *= nodes;
    if (demand->overcommit)
        demand->min_cpus = MAX(demand->min_cpus, MAX(demand->cpus_per_task, 1));
    demand->min_cpus *= nodes;
    return (struct portion){shape->tasks ?: shape->tasks_per_node * nodes, shape->job_gpus};
}

struct totals shape_totals(const struct demand *demand)
{
    struct demand folded = *demand;
    AUTO(shape) shape = {0};

    if (shape_init(&shape, demand, NULL) < 0)
        return (struct totals){0};

    struct portion all = fold(&shape, &folded);
    return (struct totals){shape.min_nodes, all.tasks, shape_cpus(&shape, &folded, all),
                           gpus_of(&shape, all), shape_mem_mib(&shape, &folded, all)};
}

struct gpu_asks shape_total_gpus(const struct demand *demand)
{
    struct demand folded = *demand;
    AUTO(shape) shape = {0};

    if (shape_init(&shape, demand, NULL) == 0)
        gpu_asks_multiply(&shape.gpus, shape_gpu_factor(&shape, fold(&shape, &folded)));
    return TAKE(shape.gpus);
}
