/*
 * The CPUs near a GPU, in the inventory's numbering. They are a preference, so nothing is refused.
 */
#include "gpu/merge/state.h"

static int core_count(const struct inventory *inventory)
{
    return (int)(inventory->cpus / inventory->cpus_per_core);
}

static int core_of(const struct inventory *inventory, int cpu)
{
    return (int)(cpu / inventory->cpus_per_core);
}

static struct bitmap cpus_of_cores(const struct inventory *inventory, const struct bitmap *cores)
{
    struct bitmap cpus = {0};

    for (int cpu = 0; cpu < MIN(inventory->cpus, BITMAP_LIMIT); cpu++)
        if (bitmap_has(cores, core_of(inventory, cpu)))
            bitmap_set(&cpus, cpu);
    return cpus;
}

static struct bitmap cpus_on(const struct merge *merge, const struct bitmap *machine_cpus)
{
    struct bitmap cpus = {0};

    for (int cpu = 0; cpu < MIN(merge->inventory.cpus, BITMAP_LIMIT); cpu++)
        if (bitmap_has(machine_cpus, inventory_machine_cpu(&merge->inventory, merge->machine, cpu)))
            bitmap_set(&cpus, cpu);
    return cpus;
}

/* From the kernel's numbers. A shape that is only claimed is numbered as Linux usually does it. */
static struct bitmap cores_of_threads(const struct merge *merge, const struct bitmap *threads)
{
    const struct inventory *inventory = &merge->inventory;
    const struct ints *os_cpus = &merge->machine->os_cpus;
    AUTO(bitmap) machine_cpus = {0};
    struct bitmap cores = {0};

    if (inventory->cpus > merge->machine->cpus) {
        bitmap_each (thread, threads)
            if (thread < inventory->cpus)
                bitmap_set(&cores, thread % core_count(inventory));
        return cores;
    }
    for (size_t cpu = 0; cpu < os_cpus->count; cpu++)
        if (bitmap_has(threads, (int)os_cpus->items[cpu]))
            bitmap_set(&machine_cpus, (int)cpu);

    AUTO(bitmap) cpus = cpus_on(merge, &machine_cpus);
    bitmap_each (cpu, &cpus)
        bitmap_set(&cores, core_of(inventory, cpu));
    return cores;
}

/* Empty if the line names none of the node's. */
static struct bitmap cores_of_line(struct merge *merge, const struct gres_line *line)
{
    const char *key = line->cores_are_cpus ? "CPUs" : "Cores";
    const struct node_config *node = &merge->setup->node;
    /* The line was written for the configured shape, even if the machine falls short of it. */
    int count = MAX(core_count(&merge->inventory), (int)(node->sockets * node->cores_per_socket));
    AUTO(bitmap) written = {0};

    if (bitmap_parse(&written, line->cores) && !line->cores_are_cpus &&
        bitmap_next(&written, count) < 0)
        return TAKE(written);

    struct bitmap cores = cores_of_threads(merge, &written);
    AUTO_FREE char *text = bitmap_format(&cores);
    if (bitmap_count(&cores))
        merge_note(merge,
                   "%s: %s=%s is taken as the kernel's thread numbers; the node's cores are 0-%d\n"
                   "Write Cores=%s.",
                   line->where, key, line->cores, count - 1, text);
    else
        merge_note(merge,
                   "%s: %s=%s is ignored, since the node's cores are 0-%d\n"
                   "Correct it, or remove it.",
                   line->where, key, line->cores, count - 1);
    return cores;
}

struct bitmap affinity_cpus(struct merge *merge, const struct candidate *candidate)
{
    AUTO(bitmap) cores = {0};

    if (candidate->line && candidate->line->cores)
        cores = cores_of_line(merge, candidate->line);

    AUTO(bitmap) cpus = cpus_of_cores(&merge->inventory, &cores);
    return bitmap_count(&cpus) ? TAKE(cpus) : cpus_on(merge, &candidate->gpu.cpus);
}
