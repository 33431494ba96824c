/* `berth gpus --conf-lines`. Each GPU has a line, so that Slurm needs no vendor's plugin. */
#include <stdio.h>

#include "cli/berth/gpus_print.h"
#include "cli/say.h"
#include "gpu/conf_lines.h"

static bool can_be_written(const struct gpu *gpu)
{
    return gpu->type && gpu->file;
}

static void print_gres_conf(const char *node, const struct machine *machine,
                            const struct gpu_list *gpus)
{
    puts("\n# gres.conf");
    vec_each (gpu, gpus) {
        AUTO_FREE char *line = conf_lines_gpu(node, machine, gpus, gpu);

        puts(line);
    }
}

bool gpus_print_conf_lines(const char *node, const struct machine *machine,
                           const struct gpu_survey *survey)
{
    AUTO(gpu_survey) written = {0};
    const struct gpu_list *gpus = &written.gpus;

    vec_each (gpu, &survey->gpus)
        if (can_be_written(gpu))
            *vec_push(&written.gpus) = gpu_copy(gpu);

    AUTO_FREE char *line =
        conf_lines_node(node, machine, conf_lines_safe_mem_mib(machine->mem_mib), gpus);
    printf("# slurm.conf\n"
           "SelectType=select/cons_tres\n"
           "ProctrackType=proctrack/cgroup\n"
           "TaskPlugin=task/cgroup,task/affinity\n"
           "%s%s\n",
           gpus->count ? "GresTypes=gpu\n" : "", line);
    if (gpus->count)
        print_gres_conf(node, machine, gpus);
    puts("\n# cgroup.conf\nConstrainCores=yes\nConstrainDevices=yes");
    vec_each (gpu, &survey->gpus)
        if (!can_be_written(gpu))
            say_error("the GPU at %s is left out: %s", gpu->pci ?: "an unknown address",
                      gpu->problem ?: "its model or its file is unknown");
    return gpus->count == survey->gpus.count;
}
