/* The stock Slurm that is installed on this machine. */
#pragma once

#include "base/strv.h"

struct install {
    char *daemon;            /* the path of its slurmd or slurmctld; NULL if there is none */
    int release;             /* or 0 */
    struct strv plugin_dirs; /* empty if they cannot be found */
};

/* `plugin_dirs` is the value of PluginDir=, or "". It runs the daemon with -V, and only so. */
struct install install_find(const char *plugin_dirs);
/* False also if its plugins cannot be found. `name` is like "gpu_nvml". */
bool install_lacks_plugin(const struct install *install, const char *name);
/* Whether the string is in its own library, as is the name of each library that it loads. */
bool install_mentions(const struct install *install, const char *string);
void install_done(struct install *install);
