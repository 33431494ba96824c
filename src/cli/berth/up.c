/* `berth up`: starts whichever of the daemons is not running. */
#include "cli/berth/startup.h"
#include "cli/berth/subcommands.h"

// clang-format off
static const struct option_row rows[] = {
    {"detach", 0, NULL,   startup_set_detach, "return once the node is ready, and leave it running"},
    {"conf",   0, "FILE", startup_set_conf,   "read this slurm.conf, and the files beside it; or `none`"},
    DIR_OPTION,
    LISTEN_OPTION,
    {"node",   0, "NAME", startup_set_node,   "the node's name, instead of the host's"},
    SIMULATE_OPTION,
    {0},
};
// clang-format on

static const struct command_line command_line = {
    .usage = "berth up [OPTION]...",
    .summary =
        "Start this machine's controller and agent, or whichever is not running. As root the\n"
        "cluster is for every user and GPUs are fenced; otherwise it is your own.\n"
        "--conf, --listen, --node and --simulate-gpus are remembered until they are given again.",
    .examples = "  sudo berth up --detach\n"
                "  sudo berth up --detach --listen 10.0.0.1:6817\n"
                "  berth up --dir /var/tmp/try-berth --simulate-gpus 2\n",
    .rows = rows,
    .is_berth = true,
};

int berth_up_main(int argc, char **argv)
{
    AUTO(startup) startup = {.lock_fd = -1};

    return place_parse(&command_line, argc, argv, &startup.place, false) ? startup_run(&startup)
                                                                         : 1;
}
