#include "cli/slurm_files.h"

#include <errno.h>
#include <unistd.h>

#include "base/str.h"

char *slurm_files_find(const char *given)
{
    static const char *const usual[] = {"/etc/berth/slurm.conf", "/etc/slurm/slurm.conf",
                                        "/etc/slurm-llnl/slurm.conf", "/usr/local/etc/slurm.conf",
                                        /* What a configless slurmd was sent. */
                                        "/run/slurm/conf/slurm.conf",
                                        "/var/spool/slurmd/conf-cache/slurm.conf",
                                        "/var/lib/slurm/slurmd/conf-cache/slurm.conf"};
    const char *variable = getenv("SLURM_CONF");

    if (given)
        return str_copy(given);
    if (variable && *variable)
        return str_copy(variable);
    /* One that we may not look at is chosen too, so that reading it says why. */
    for (size_t i = 0; i < COUNT_OF(usual); i++)
        if (access(usual[i], F_OK) == 0 || errno == EACCES)
            return str_copy(usual[i]);
    return NULL;
}
