#include <inttypes.h>
#include <stdio.h>
#include <sys/sysinfo.h>

#include "base/buf.h"
#include "base/str.h"
#include "cli/say.h"
#include "cli/slurmd/print.h"

static char *gres_of(const struct gpu_list *gpus)
{
    AUTO(strv) types = {0};
    struct buf gres = {0};

    vec_each (gpu, gpus)
        if (gpu->type && !strv_contains(&types, gpu->type))
            strv_add(&types, gpu->type);
    vec_each (type, &types) {
        size_t count = 0;

        vec_each (gpu, gpus)
            count += str_equal(gpu->type, *type);
        buf_separate(&gres, ",");
        buf_printf(&gres, "gpu:%s:%zu", *type, count);
    }
    return buf_take(&gres);
}

/* The narrowest AutoDetect that finds them all. */
static enum autodetect autodetect_for(const struct gpu_survey *found)
{
    static const enum autodetect by_vendor[GPU_UNKNOWN_VENDOR + 1] = {
        [GPU_NVIDIA] = AUTODETECT_NVIDIA,
        [GPU_AMD] = AUTODETECT_RSMI,
        [GPU_INTEL] = AUTODETECT_ONEAPI,
    };
    enum gpu_vendor vendor = found->gpus.items[0].vendor;

    vec_each (gpu, &found->gpus)
        if (gpu->vendor != vendor)
            return AUTODETECT_FULL;
    if (vendor == GPU_NVIDIA && found->library && !found->problem)
        return AUTODETECT_NVML;
    return by_vendor[vendor] ?: AUTODETECT_FULL;
}

static void print_uptime(void)
{
    struct sysinfo system = {0};

    sysinfo(&system);
    printf("UpTime=%ld-%02ld:%02ld:%02ld\n", system.uptime / 86400, system.uptime / 3600 % 24,
           system.uptime / 60 % 60, system.uptime % 60);
}

void print_node(const char *name, const struct machine *machine, const struct gpu_survey *found)
{
    AUTO_FREE char *gres = gres_of(&found->gpus);

    printf("NodeName=%s CPUs=%" PRId64 " Boards=1 SocketsPerBoard=%" PRId64
           " CoresPerSocket=%" PRId64 " ThreadsPerCore=%" PRId64 " RealMemory=%" PRId64 "%s%s\n",
           name, machine->cpus, machine->sockets, machine->cores / machine->sockets,
           machine->cpus / machine->cores, machine->mem_mib, *gres ? " Gres=" : "", gres);
    if (*gres)
        printf("Found %s with Autodetect=%s (Substring of gpu name may be used instead)\n", gres,
               autodetect_names[autodetect_for(found)]);
    print_uptime();
    vec_each (gpu, &found->gpus)
        if (!gpu->type)
            say("the GPU at %s is not counted: %s", gpu->pci ?: "an unknown address",
                gpu->problem ?: "its model is unknown");
}
