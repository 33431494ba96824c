/* A machine in the words of Slurm's files. All of it is valid for stock Slurm. */
#pragma once

#include "model/config.h"
#include "model/hardware.h"

/* What the kernel reports moves a little with each kernel and firmware, so this leaves 1%. */
int64_t conf_lines_safe_mem_mib(int64_t real_mib);
/* The value of a Gres= for those that have a type; "" if none has. */
char *conf_lines_gres(const struct gpu_list *gpus);
char *conf_lines_node(const char *name, const struct machine *machine, int64_t mem_mib,
                      const struct gpu_list *gpus);
/* The narrowest AutoDetect that finds them all. There must be one. */
enum autodetect conf_lines_autodetect(const struct gpu_survey *found);

/* The cores that these of the machine's CPUs are on, as Cores= numbers them. */
struct bitmap conf_lines_cores(const struct machine *machine, const struct bitmap *cpus);
/* All cores of the sockets that these cores are in. None stands for any, and gives all. */
struct bitmap conf_lines_whole_sockets(const struct machine *machine, const struct bitmap *cores);
/* The word of Flags= that sets only this vendor's variable, or NULL. */
const char *conf_lines_flag(enum gpu_vendor vendor);
/* The line of gres.conf for one of the `gpus`, which must have a file. */
char *conf_lines_gpu(const char *node, const struct machine *machine, const struct gpu_list *gpus,
                     const struct gpu *gpu);
