/* `berth`: finds the subcommand. */
#include "base/buf.h"
#include "base/str.h"
#include "cli/berth/subcommands.h"
#include "cli/commands.h"
#include "cli/help.h"
#include "cli/say.h"
#include "conf/words.h"

static const struct {
    const char *name;
    int (*run)(int argc, char **argv);
    const char *help;
} subcommands[] = {
    {"up", berth_up_main, "start this machine's cluster"},
    {"down", berth_down_main, "stop its daemons; running jobs go on"},
    {"env", berth_env_main, "print the variables that select it"},
    {"token", berth_token_main, "print a token that lets another machine join"},
    {"join", berth_join_main, "make this machine a node of that cluster"},
    {"gpus", berth_gpus_main, "show this machine's GPUs"},
    {"top", berth_top_main, "watch the GPUs and the queue"},
    {"why", berth_why_main, "say why a job waits, or what a node lacks"},
    {"web", berth_web_main, "serve a page of the GPUs and the queue, and metrics"},
    {"doctor", berth_doctor_main, "find what is wrong with a Slurm site's files and nodes"},
    {"anchor", berth_anchor_main, "keep a cgroup for jobs; systemd's units run it"},
    {"backup", berth_backup_main, "save the cluster's state in a file, while it runs"},
    {"restore", berth_restore_main, "put such a file in the state's place"},
};

static char *summary(void)
{
    struct buf text = {0};

    buf_add_str(&text, "A workload manager for GPU machines that takes Slurm's commands.\n\n");
    for (size_t i = 0; i < COUNT_OF(subcommands); i++)
        buf_printf(&text, "  %-9s%s\n", subcommands[i].name, subcommands[i].help);
    buf_add_str(
        &text,
        "\nRun jobs with sbatch and srun, follow them with squeue, sinfo and sacct, and control\n"
        "them with scancel and scontrol. Every command has --help.");
    return buf_take(&text);
}

/* Whatever does not start with a subcommand. */
static int answer_alone(int argc, char **argv)
{
    AUTO_FREE char *text = summary();
    const struct command_line line = {
        .usage = "berth COMMAND [OPTION]...",
        .summary = text,
        .examples = "  sudo berth up --detach\n"
                    "  eval \"$(berth env)\"\n"
                    "  srun --gres=gpu:1 nvidia-smi\n",
        .rows = (const struct option_row[]){{0}},
        .stop_at_operand = true,
        .is_berth = true,
    };
    AUTO(strv) operands = {0};
    AUTO(error) err = {0};

    if (options_parse(&line, argc, argv, NULL, &operands, &err) < 0) {
        options_complain(&err);
        return 1;
    }
    if (!operands.count || str_equal(operands.items[0], "help")) {
        help_print(&line, NULL, NULL);
        return !operands.count;
    }

    struct spelling spelling = {operands.items[0]};
    for (size_t i = 0; i < COUNT_OF(subcommands); i++)
        spelling_offer(&spelling, subcommands[i].name);
    if (spelling_is_close(&spelling))
        return say_error("there is no command '%s'; did you mean `berth %s`?", spelling.typed,
                         spelling.nearest);
    return say_error("there is no command '%s'; `berth --help` lists them", spelling.typed);
}

int berth_main(int argc, char **argv)
{
    if (argc == 3 && str_equal(argv[1], "help")) {
        argv[1] = argv[2];
        argv[2] = (char *)"--help";
    }
    for (size_t i = 0; argc > 1 && i < COUNT_OF(subcommands); i++)
        if (str_equal(argv[1], subcommands[i].name))
            return subcommands[i].run(argc - 1, argv + 1);
    return answer_alone(argc, argv);
}
