/* CPUs and memory: a node may offer less than it has, and more only with config_overrides. */
#include <inttypes.h>

#include "gpu/conf_lines.h"
#include "gpu/merge/state.h"

static int64_t real_threads(const struct machine *machine)
{
    return machine->cpus / machine->cores;
}

/* Keeps as much of the machine's layout as divides that many CPUs evenly. */
static void lay_out_as_found(struct merge *merge, int64_t cpus)
{
    struct inventory *inventory = &merge->inventory;
    int64_t threads = real_threads(merge->machine), sockets = merge->machine->sockets;

    inventory->cpus = cpus;
    inventory->cpus_per_core = cpus % threads ? 1 : threads;
    inventory->sockets = cpus / inventory->cpus_per_core % sockets ? 1 : sockets;
}

/* CPUs= may count cores, or even sockets, instead of threads. */
static void lay_out_as_configured(struct merge *merge, int64_t cpus)
{
    const struct node_config *node = &merge->setup->node;
    struct inventory *inventory = &merge->inventory;
    int64_t cores = node->sockets * node->cores_per_socket;

    inventory->cpus = cpus;
    inventory->cpus_per_core = cpus % cores ? 1 : cpus / cores;
    inventory->sockets = cpus % node->sockets ? 1 : node->sockets;
}

static void note_excess(struct merge *merge, const char *what, int64_t configured, int64_t real)
{
    const struct machine *machine = merge->machine;

    merge_note(merge,
               "%s: the node is given %" PRId64 " %s, but has %" PRId64 ", and runs with those\n"
               "Write CPUs=%" PRId64 " Sockets=%" PRId64 " CoresPerSocket=%" PRId64
               " ThreadsPerCore=%" PRId64 ".",
               merge->setup->node.where, configured, what, real, machine->cpus, machine->sockets,
               machine->cores / machine->sockets, real_threads(machine));
}

static bool allowed(struct merge *merge, const char *what, int64_t configured, int64_t real)
{
    if (configured <= real || merge->setup->settings.config_overrides)
        return true;
    note_excess(merge, what, configured, real);
    return false;
}

static void settle_cpus(struct merge *merge)
{
    const struct node_config *node = &merge->setup->node;
    const struct machine *machine = merge->machine;
    int64_t threads = node->sockets * node->cores_per_socket * node->threads_per_core;
    int64_t cpus = node->cpus ?: threads ?: machine->cpus;

    if (!allowed(merge, "CPUs", cpus, machine->cpus))
        lay_out_as_found(merge, machine->cpus);
    else if (threads && allowed(merge, "sockets", node->sockets, machine->sockets) &&
             allowed(merge, "threads per core", node->threads_per_core, real_threads(machine)))
        lay_out_as_configured(merge, cpus);
    else
        lay_out_as_found(merge, cpus);
}

static void settle_memory(struct merge *merge)
{
    const struct node_config *node = &merge->setup->node;
    int64_t real_mib = merge->machine->mem_mib;

    merge->inventory.mem_mib = node->mem_mib ?: real_mib;
    if (node->mem_mib <= real_mib || merge->setup->settings.config_overrides)
        return;
    merge->inventory.mem_mib = real_mib;
    merge_note(merge,
               "%s: RealMemory=%" PRId64 " is more than the %" PRId64
               " MiB that the kernel reports, so the node runs with %" PRId64 "\n"
               "RealMemory=%" PRId64 " is safe across kernel updates.",
               node->where, node->mem_mib, real_mib, real_mib, conf_lines_safe_mem_mib(real_mib));
}

void shape_settle(struct merge *merge)
{
    const struct inventory *inventory = &merge->inventory;

    settle_cpus(merge);
    settle_memory(merge);
    merge_decide(merge,
                 "CPUs=%" PRId64 " Sockets=%" PRId64 " ThreadsPerCore=%" PRId64
                 " RealMemory=%" PRId64,
                 inventory->cpus, inventory->sockets, inventory->cpus_per_core, inventory->mem_mib);
}
