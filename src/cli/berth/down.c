/* `berth down`: stops the daemons. */
#include <stdio.h>
#include <unistd.h>

#include "cli/berth/daemons.h"
#include "cli/berth/place.h"
#include "cli/berth/subcommands.h"
#include "cli/say.h"

static const struct command_line command_line = {
    .usage = "berth down [OPTION]...",
    .summary = "Stop this machine's controller and agent. Running jobs go on, and the next\n"
               "`berth up` records how they ended.",
    .examples = "  sudo berth down\n"
                "  berth down --dir /var/tmp/try-berth\n",
    .rows = (const struct option_row[]){DIR_OPTION, {0}},
    .is_berth = true,
};

int berth_down_main(int argc, char **argv)
{
    AUTO(place) place = {0};
    AUTO(error) err = {0};

    if (!place_parse(&command_line, argc, argv, &place, true))
        return 1;

    int controller = daemons_stop(&place.layout, "controller", &err);
    int agent = controller < 0 ? -1 : daemons_stop(&place.layout, "agent", &err);
    if (agent < 0)
        return say_error("%s", err.text);
    /* A controller that crashed has left it, and commands would go on choosing this cluster. */
    unlink(place.layout.client_socket);
    if (controller || agent)
        printf("Berth has stopped in %s. Running jobs go on.\n", place.layout.run_dir);
    else
        printf("Berth is not running in %s.\n", place.layout.run_dir);
    return 0;
}
