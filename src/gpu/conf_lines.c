#include "gpu/conf_lines.h"

#include <inttypes.h>

#include "base/buf.h"
#include "base/str.h"

int64_t conf_lines_safe_mem_mib(int64_t real_mib)
{
    int64_t safe_mib = real_mib - real_mib / 100;

    return safe_mib / 100 * 100 ?: safe_mib;
}

char *conf_lines_gres(const struct gpu_list *gpus)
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

char *conf_lines_node(const char *name, const struct machine *machine, int64_t mem_mib,
                      const struct gpu_list *gpus)
{
    AUTO_FREE char *gres = conf_lines_gres(gpus);

    return str_format("NodeName=%s CPUs=%" PRId64 " Boards=1 SocketsPerBoard=%" PRId64
                      " CoresPerSocket=%" PRId64 " ThreadsPerCore=%" PRId64 " RealMemory=%" PRId64
                      "%s%s",
                      name, machine->cpus, machine->sockets, machine->cores / machine->sockets,
                      machine->cpus / machine->cores, mem_mib, *gres ? " Gres=" : "", gres);
}

enum autodetect conf_lines_autodetect(const struct gpu_survey *found)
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

struct bitmap conf_lines_cores(const struct machine *machine, const struct bitmap *cpus)
{
    struct bitmap cores = {0};

    bitmap_each (cpu, cpus)
        bitmap_set(&cores, (int)(cpu * machine->cores / machine->cpus));
    return cores;
}

struct bitmap conf_lines_whole_sockets(const struct machine *machine, const struct bitmap *cores)
{
    int per_socket = (int)(machine->cores / machine->sockets);
    struct bitmap whole = {0};

    for (int core = 0; !bitmap_count(cores) && core < machine->cores; core++)
        bitmap_set(&whole, core);
    for (int core = bitmap_next(cores, 0); core >= 0; core = bitmap_next(cores, core)) {
        core -= core % per_socket;
        for (int end = core + per_socket; core < end; core++)
            bitmap_set(&whole, core);
    }
    return whole;
}

const char *conf_lines_flag(enum gpu_vendor vendor)
{
    static const char *const flags[GPU_UNKNOWN_VENDOR + 1] = {
        [GPU_NVIDIA] = "nvidia_gpu_env",
        [GPU_AMD] = "amd_gpu_env",
        [GPU_INTEL] = "intel_gpu_env",
    };

    return flags[vendor];
}

static void add_files(struct buf *line, const struct gpu *gpu)
{
    buf_printf(line, " %s=%s", gpu->mig_profile ? "MultipleFiles" : "File", gpu->file);
    if (gpu->mig_profile)
        vec_each (file, &gpu->more_files)
            buf_printf(line, ",%s", file->path);
}

static struct bitmap near_cores(const struct machine *machine, const struct gpu *gpu)
{
    AUTO(bitmap) near = conf_lines_cores(machine, &gpu->cpus);

    return conf_lines_whole_sockets(machine, &near);
}

/* Naming every core only slows Slurm's scheduler, but it wants Cores= on all lines or on none. */
static void add_cores(struct buf *line, const struct machine *machine, const struct gpu_list *gpus,
                      const struct gpu *gpu)
{
    AUTO(bitmap) cores = near_cores(machine, gpu);
    AUTO_FREE char *text = bitmap_format(&cores);
    bool matters = false;

    vec_each (each, gpus) {
        AUTO(bitmap) near = near_cores(machine, each);

        matters |= bitmap_count(&near) < machine->cores;
    }
    if (matters)
        buf_printf(line, " Cores=%s", text);
}

static void add_links(struct buf *line, const struct gpu_list *gpus, const struct gpu *gpu)
{
    for (size_t i = 0; gpu->links.count == gpus->count && i < gpus->count; i++)
        buf_printf(line, "%s%" PRId64,
                   i ? "," : " Links=", gpu == &gpus->items[i] ? -1 : gpu->links.items[i]);
}

char *conf_lines_gpu(const char *node, const struct machine *machine, const struct gpu_list *gpus,
                     const struct gpu *gpu)
{
    struct buf line = {0};

    buf_printf(&line, "NodeName=%s Name=gpu", node);
    if (gpu->type)
        buf_printf(&line, " Type=%s", gpu->type);
    add_files(&line, gpu);
    add_cores(&line, machine, gpus, gpu);
    add_links(&line, gpus, gpu);
    /* Without it Slurm sets every vendor's variable, which only NVIDIA's runtime does not mind. */
    if (gpu->vendor == GPU_AMD || gpu->vendor == GPU_INTEL)
        buf_printf(&line, " Flags=%s", conf_lines_flag(gpu->vendor));
    return buf_take(&line);
}
