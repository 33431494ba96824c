/* `berth join`: makes this machine a host of a cluster whose controller is elsewhere. */
#include "base/str.h"
#include "cli/berth/startup.h"
#include "cli/berth/subcommands.h"
#include "cli/say.h"

// clang-format off
static const struct option_row rows[] = {
    {"detach",     0, NULL,   startup_set_detach,     "return once it has joined, and leave it running"},
    DIR_OPTION,
    {"node",       0, "NAME", startup_set_node,       "the name to join as, instead of the host's"},
    SIMULATE_OPTION,
    {"token-file", 0, "FILE", startup_set_token_file, "read the token from FILE"},
    {0},
};
// clang-format on

static const struct command_line command_line = {
    .usage = "berth join [TOKEN] [OPTION]...",
    .summary =
        "Make this machine a node or a login host of the cluster whose `berth token` printed\n"
        "TOKEN, and start its agent. It needs no configuration file. Once it has joined it has\n"
        "a key of its own, and needs no token to start again.",
    .examples = "  sudo berth join --detach berth1:10.0.0.1:6817:...\n"
                "  ssh head sudo berth token | sudo berth join --detach --token-file /dev/stdin\n",
    .rows = rows,
    .is_berth = true,
};

/* Other users can see a command line for as long as the command stays. */
static void conceal(const char *token, char **argv)
{
    for (; *argv; argv++)
        if (str_equal(*argv, token))
            memset(*argv, '*', strlen(*argv));
}

int berth_join_main(int argc, char **argv)
{
    AUTO(startup) startup = {.place.takes_operand = true, .lock_fd = -1};

    if (!place_parse(&command_line, argc, argv, &startup.place, false))
        return 1;
    if (startup.place.operand && startup.token)
        return say_error("give either a token or --token-file, and not both");
    if (startup.place.operand) {
        startup.token = TAKE(startup.place.operand);
        conceal(startup.token, argv);
    }
    if (!startup.token && !layout_has_joined(&startup.place.layout))
        return say_error("this host has not joined a cluster in %s, so it needs a token\n"
                         "`berth token` on the controller's host prints one.",
                         startup.place.layout.data_dir);
    return startup_run(&startup);
}
