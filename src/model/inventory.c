#include "model/inventory.h"

#include "base/str.h"

// clang-format off
SCHEMA(gres_item,
    FIELD(gres_item, name),
    FIELD(gres_item, type),
    FIELD(gres_item, count),
    FIELD(gres_item, no_consume),
    LIST_FIELD(gres_item, files, device_file),
    FIELD(gres_item, problem),
    FIELD(gres_item, gpu));

SCHEMA(inventory,
    FIELD(inventory, cpus),
    FIELD(inventory, sockets),
    FIELD(inventory, cpus_per_core),
    FIELD(inventory, mem_mib),
    LIST_FIELD(inventory, gpus, gpu),
    LIST_FIELD(inventory, left_out, gpu),
    LIST_FIELD(inventory, gres, gres_item),
    FIELD(inventory, notes));
// clang-format on

bool gres_is_shared(const char *name)
{
    return str_equal(name, "mps") || str_equal(name, "shard");
}

int inventory_machine_cpu(const struct inventory *inventory, const struct machine *machine, int cpu)
{
    int64_t threads = inventory->cpus_per_core, real_threads = machine->cpus / machine->cores;

    if (threads < real_threads && inventory->cpus / threads <= machine->cores)
        return (int)((cpu / threads * real_threads + cpu % threads) % machine->cpus);
    return (int)(cpu % machine->cpus);
}
