/* `berth`: finds the subcommand. */
#include <stdio.h>

#include "base/str.h"
#include "base/version.h"
#include "cli/berth/subcommands.h"
#include "cli/commands.h"
#include "cli/say.h"

static const struct {
    const char *name;
    int (*run)(int argc, char **argv);
    const char *help;
} subcommands[] = {
    {"up", berth_up_main, "start this machine's cluster"},
    {"down", berth_down_main, "stop its daemons; running jobs go on"},
    {"env", berth_env_main, "print the variables that select it"},
    {"gpus", berth_gpus_main, "show this machine's GPUs"},
};

static void print_help(FILE *out)
{
    fputs("Usage: berth COMMAND [OPTION]...\n"
          "A workload manager for GPU machines that takes Slurm's commands.\n\n",
          out);
    for (size_t i = 0; i < COUNT_OF(subcommands); i++)
        fprintf(out, "  %-8s%s\n", subcommands[i].name, subcommands[i].help);
    fputs("\nRun jobs with sbatch and srun, follow them with squeue, sinfo and sacct, and control\n"
          "them with scancel and scontrol. Every command has --help.\n",
          out);
}

int berth_main(int argc, char **argv)
{
    if (argc < 2) {
        print_help(stderr);
        return 1;
    }

    const char *word = argv[1];
    if (str_equal(word, "--help") || str_equal(word, "-h") || str_equal(word, "help")) {
        print_help(stdout);
        return 0;
    }
    if (str_equal(word, "--version") || str_equal(word, "-V")) {
        puts("berth " BERTH_VERSION);
        return 0;
    }
    for (size_t i = 0; i < COUNT_OF(subcommands); i++)
        if (str_equal(word, subcommands[i].name))
            return subcommands[i].run(argc - 1, argv + 1);
    return say_error("there is no command '%s'; `berth --help` lists them", word);
}
