#include <stdio.h>
#include <sys/sysinfo.h>

#include "cli/say.h"
#include "cli/slurmd/print.h"
#include "gpu/conf_lines.h"

static void print_uptime(void)
{
    struct sysinfo system = {0};

    sysinfo(&system);
    printf("UpTime=%ld-%02ld:%02ld:%02ld\n", system.uptime / 86400, system.uptime / 3600 % 24,
           system.uptime / 60 % 60, system.uptime % 60);
}

void print_node(const char *name, const struct machine *machine, const struct gpu_survey *found)
{
    AUTO_FREE char *gres = conf_lines_gres(&found->gpus);
    AUTO_FREE char *line = conf_lines_node(name, machine, machine->mem_mib, &found->gpus);

    puts(line);
    if (*gres)
        printf("Found %s with Autodetect=%s (Substring of gpu name may be used instead)\n", gres,
               autodetect_names[conf_lines_autodetect(found)]);
    print_uptime();
    vec_each (gpu, &found->gpus)
        if (!gpu->type)
            say("the GPU at %s is not counted: %s", gpu->pci ?: "an unknown address",
                gpu->problem ?: "its model is unknown");
}
