/* `berth env`: the variables that select a cluster and its commands. */
#include <stdio.h>

#include "base/str.h"
#include "cli/berth/place.h"
#include "cli/berth/subcommands.h"
#include "cli/say.h"
#include "os/spawn.h"

static const struct command_line command_line = {
    .usage = "berth env [OPTION]...",
    .summary = "Print shell commands that select a cluster and put Berth's commands on PATH.",
    .examples = "  eval \"$(berth env)\"\n",
    .rows = (const struct option_row[]){DIR_OPTION, {0}},
    .is_berth = true,
};

int berth_env_main(int argc, char **argv)
{
    AUTO(place) place = {0};
    AUTO(error) err = {0};

    if (!place_parse(&command_line, argc, argv, &place, true))
        return 1;

    AUTO_FREE char *own_dir = spawn_own_dir(&err);
    if (!own_dir)
        return say_error("%s", err.text);

    AUTO_FREE char *run_dir = place_run_dir(&place);
    AUTO_FREE char *path = str_format("%s/" LAYOUT_CONF_NAME, run_dir);
    AUTO_FREE char *conf = shell_quote(path), *bin = shell_quote(own_dir);
    printf("export SLURM_CONF=%s\nexport PATH=%s:\"$PATH\"\n", conf, bin);
    return 0;
}
