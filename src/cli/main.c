/* The client is one program, which is whichever command it was called as. */
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "base/str.h"
#include "cli/commands.h"
#include "cli/say.h"

static const struct {
    const char *name;
    int (*run)(int argc, char **argv);
} commands[] = {
    {"sacct", sacct_main},         {"sacctmgr", sacctmgr_main}, {"salloc", salloc_main},
    {"sbatch", sbatch_main},       {"scancel", scancel_main},   {"scontrol", scontrol_main},
    {"sdiag", sdiag_main},         {"seff", seff_main},         {"sinfo", sinfo_main},
    {"slurmctld", slurmctld_main}, {"slurmd", slurmd_main},     {"sprio", sprio_main},
    {"squeue", squeue_main},       {"sreport", sreport_main},   {"srun", srun_main},
    {"sshare", sshare_main},       {"sstat", sstat_main},
};

/* If one of the standard descriptors is closed, the next socket would take its place. */
static void fill_standard_descriptors(void)
{
    for (int fd = STDIN_FILENO; fd <= STDERR_FILENO; fd++)
        // NOLINTNEXTLINE(android-cloexec-open): children inherit the standard descriptors
        if (fcntl(fd, F_GETFD) < 0 && open("/dev/null", O_RDWR) != fd)
            exit(1);
}

int main(int argc, char **argv)
{
    int (*run)(int, char **) = berth_main;

    fill_standard_descriptors();
    for (size_t i = 0; i < COUNT_OF(commands); i++)
        if (str_equal(commands[i].name, program_invocation_short_name))
            run = commands[i].run;

    int status = run(argc, argv);
    if (fflush(stdout) != 0 || ferror(stdout))
        return say_error("cannot write the output: %s", strerror(errno));
    return status;
}
