#include "os/affinity.h"

#include <linux/mempolicy.h>
#include <sched.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "base/str.h"
#include "os/file.h"

#define NODES_DIR "/sys/devices/system/node"

enum {
    NUMA_NODES_MAX = 1024,
    LONG_BITS = 8 * sizeof(long),
};

int affinity_set_cpus(const struct bitmap *cpus, struct error *err)
{
    cpu_set_t *set = CPU_ALLOC(BITMAP_LIMIT);
    size_t size = CPU_ALLOC_SIZE(BITMAP_LIMIT);

    if (!set)
        abort();
    CPU_ZERO_S(size, set);
    bitmap_each (cpu, cpus)
        CPU_SET_S((size_t)cpu, size, set);

    int result = sched_setaffinity(0, size, set) < 0 ? error_sys(err, "cannot bind to CPUs") : 0;
    CPU_FREE(set);
    return result;
}

int affinity_set_memory(const struct bitmap *nodes, bool prefer, struct error *err)
{
    unsigned long mask[NUMA_NODES_MAX / LONG_BITS] = {0};
    AUTO_FREE char *list = bitmap_format(nodes);

    bitmap_each (node, nodes)
        if (node < NUMA_NODES_MAX)
            mask[node / LONG_BITS] |= 1UL << node % LONG_BITS;
    /* The kernel reads one bit fewer than it is told. */
    if (syscall(SYS_set_mempolicy, prefer ? MPOL_PREFERRED : MPOL_BIND, mask, NUMA_NODES_MAX + 1) <
        0)
        return error_sys(err, "cannot bind to the memory of NUMA node %s", list);
    return 0;
}

static struct bitmap read_list(const char *path)
{
    AUTO_FREE char *text = file_read(path, NULL);
    struct bitmap list = {0};

    bitmap_parse(&list, text ?: "");
    return list;
}

struct ints affinity_cpu_nodes(void)
{
    AUTO(bitmap) online = read_list(NODES_DIR "/online");
    struct ints nodes = {0};

    bitmap_each (node, &online) {
        AUTO_FREE char *path = str_format(NODES_DIR "/node%d/cpulist", node);
        AUTO(bitmap) cpus = read_list(path);

        bitmap_each (cpu, &cpus) {
            while (nodes.count <= (size_t)cpu)
                vec_push(&nodes);
            nodes.items[cpu] = node;
        }
    }
    return nodes;
}
