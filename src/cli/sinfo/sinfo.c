#include "cli/commands.h"
#include "cli/say.h"

int sinfo_main(int argc, char **argv)
{
    (void)argc;
    return say_error("%s is not built yet", argv[0]);
}
