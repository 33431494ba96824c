#include "cli/submit/inherit.h"

#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

/* SLURM_UMASK, if it holds a mask, stands in for ours. */
static mode_t job_umask(void)
{
    const char *chosen = getenv("SLURM_UMASK") ?: "";
    char *end;
    unsigned long mask = strtoul(chosen, &end, 8);

    if (end > chosen && !*end && mask <= ACCESSPERMS)
        return (mode_t)mask;

    mode_t ours = umask(0);
    umask(ours);
    return ours;
}

void payload_capture(struct payload *payload)
{
    struct rlimit limit;

    strv_add_all(&payload->env, environ);
    payload->umask = job_umask();
    for (int resource = 0; resource < RLIM_NLIMITS && getrlimit(resource, &limit) == 0; resource++)
        *vec_push(&payload->limits) = limit.rlim_cur > INT64_MAX ? -1 : (int64_t)limit.rlim_cur;
}
