#include "cli/berth/subcommands.h"
#include "cli/say.h"

int berth_gpus_main(int argc, char **argv)
{
    (void)argc;
    return say_error("%s is not built yet", argv[0]);
}
