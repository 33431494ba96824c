#include "probe/topology.h"

#include <errno.h>
#include <hwloc.h>

struct topology {
    hwloc_topology_t tree;
    hwloc_bitmap_t allowed;
};

static void topology_done(struct topology *topology)
{
    hwloc_bitmap_free(topology->allowed);
    if (topology->tree)
        hwloc_topology_destroy(topology->tree);
}

static int topology_load(struct topology *topology, struct error *err)
{
    /* hwloc's plugins link the GPU vendors' libraries, which can hang. */
    setenv("HWLOC_PLUGINS_PATH", "", 1);
    if (hwloc_topology_init(&topology->tree) < 0)
        return error_sys(err, "cannot start hwloc");
    hwloc_topology_set_io_types_filter(topology->tree, HWLOC_TYPE_FILTER_KEEP_NONE);
    /* This one runs on each CPU in turn, which is slow on a busy machine, and adds nothing here. */
    hwloc_topology_set_components(topology->tree, HWLOC_TOPOLOGY_COMPONENTS_FLAG_BLACKLIST, "x86");
    if (hwloc_topology_load(topology->tree) < 0)
        return error_sys(err, "hwloc cannot read this machine's CPUs from /sys");

    /* The tree already lacks the CPUs that are offline or outside our cpuset. */
    topology->allowed = hwloc_bitmap_alloc();
    if (hwloc_get_cpubind(topology->tree, topology->allowed, HWLOC_CPUBIND_THREAD) < 0)
        hwloc_bitmap_fill(topology->allowed);
    return 0;
}

static hwloc_obj_t next_allowed(const struct topology *topology, hwloc_obj_type_t type,
                                hwloc_obj_t previous)
{
    return hwloc_get_next_obj_covering_cpuset_by_type(topology->tree, topology->allowed, type,
                                                      previous);
}

static int64_t count_allowed(const struct topology *topology, hwloc_obj_type_t type)
{
    int64_t count = 0;

    for (hwloc_obj_t object = NULL; (object = next_allowed(topology, type, object));)
        count++;
    return count;
}

int topology_read(struct machine *machine, struct error *err)
{
    AUTO(topology) topology = {0};

    if (topology_load(&topology, err) < 0)
        return -1;
    for (hwloc_obj_t cpu = NULL; (cpu = next_allowed(&topology, HWLOC_OBJ_PU, cpu));)
        *vec_push(&machine->os_cpus) = cpu->os_index;
    if (!machine->os_cpus.count)
        return error_set(err, ENODEV, "hwloc finds no CPU that Berth may use; is /sys mounted?");

    /* Some virtual machines describe no cores or sockets. */
    machine->cpus = (int64_t)machine->os_cpus.count;
    machine->cores = count_allowed(&topology, HWLOC_OBJ_CORE) ?: machine->cpus;
    machine->sockets = count_allowed(&topology, HWLOC_OBJ_PACKAGE) ?: 1;
    machine->mem_mib = (int64_t)(hwloc_get_root_obj(topology.tree)->total_memory >> 20);
    return 0;
}
