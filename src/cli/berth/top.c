/* `berth top`: reads the options, and becomes berth-top. */
#include <errno.h>
#include <unistd.h>

#include "cli/berth/place.h"
#include "cli/berth/subcommands.h"
#include "cli/say.h"
#include "cli/setters.h"
#include "os/spawn.h"

enum {
    DELAY_MAX_S = 3600
};

struct top_request {
    struct place place;
    const char *view;
    int64_t delay_s;
    bool once;
};

static void top_request_done(struct top_request *request)
{
    place_done(&request->place);
}

FLAG_SETTER(top_request, once)
SETTER(top_request, list, request->view = "list")
SETTER(top_request, map, request->view = "map")
CHECKED_SETTER(top_request, delay,
               str_to_int(value, 1, DELAY_MAX_S, &request->delay_s)
                   ? 0
                   : error_set(err, ERANGE, "--delay takes 1 to %d seconds, not '%s'", DELAY_MAX_S,
                               value))

// clang-format off
static const struct option_row rows[] = {
    {"delay", 'd', "SECONDS", set_delay, "the time between updates (default: 1)"},
    DIR_OPTION,
    {"list",  'l', NULL,      set_list,  "a line for each GPU, however many there are"},
    {"map",   'm', NULL,      set_map,   "a character for each GPU"},
    {"once",  '1', NULL,      set_once,  "print it as text and exit, as it does into a pipe"},
    {0},
};
// clang-format on

static const struct command_line command_line = {
    .usage = "berth top [OPTION]... [FILTER]",
    .summary =
        "Watch each GPU, with its jobs, utilisation, memory and temperature, and the queue.\n"
        "FILTER is part of the name of a node, GPU type, state, user or job.",
    .examples = "  berth top\n"
                "  berth top \"$USER\"\n"
                "  berth top --once withdrawn\n",
    .rows = rows,
    .is_berth = true,
};

int berth_top_main(int argc, char **argv)
{
    AUTO(top_request) request = {{.takes_operand = true}, "auto", 1};
    AUTO(error) err = {0};

    if (!place_parse(&command_line, argc, argv, &request.place, true))
        return 1;

    bool is_live = !request.once && isatty(STDIN_FILENO) && isatty(STDOUT_FILENO) &&
                   !str_equal(getenv("TERM"), "dumb");
    AUTO_FREE char *run_dir = place_run_dir(&request.place);
    AUTO_FREE char *delay_ms = str_of_int(is_live ? request.delay_s * 1000 : 0);
    spawn_become_own("berth-top",
                     (const char *[]){run_dir, request.view, delay_ms, request.place.operand, NULL},
                     &err);
    return say_error("%s", err.text);
}
