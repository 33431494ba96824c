/* slurmctld: the controller alone, with Slurm's flags. */
#include "cli/commands.h"
#include "cli/say.h"
#include "cli/setters.h"
#include "cli/slurm_files.h"
#include "cli/slurmd/service.h"

// clang-format off
static const struct option_row rows[] = {
    {"", 'f', "FILE", startup_set_conf, "the slurm.conf to read"},
    {"", 'v', NULL,   service_set_verbose, "log each request, and why it was refused"},
    SERVICE_OPTIONS,
    LISTEN_OPTION,
    {"", 'd', NULL, options_no_effect},
    {"", 'r', NULL, options_no_effect},
    {"", 'R', NULL, options_no_effect},
    {"", 'c'},
    {"", 'i'},
    {"", 'L', "FILE"},
    {"", 'n', "NICE"},
    {0},
};
// clang-format on

static const struct command_line command_line = {
    .usage = "slurmctld [OPTION]...",
    .summary =
        "Start the controller, and no agent. Without -D it goes into the background and writes\n"
        "SlurmctldPidFile.",
    .examples = "  slurmctld -f /etc/slurm/slurm.conf\n"
                "  slurmctld -Dv\n",
    .rows = rows,
};

static int start(struct service *service, struct error *err)
{
    struct startup *startup = &service->startup;
    AUTO_FREE char *found =
        startup->given.conf || startup->place.dir ? NULL : slurm_files_find(NULL);
    AUTO(strv) command = {0};

    /* In a shell that has selected a cluster, SLURM_CONF names what the controller itself wrote. */
    if (found && !layout_is_conf_copy(found) && startup_set_conf(startup, found, err) < 0)
        return -1;
    startup_heed_slurm_user(startup, startup->given.conf);
    if (startup_begin(startup, err) < 0 || startup_controller_command(startup, &command, err) < 0)
        return -1;
    if (!startup->place.layout.is_shared)
        say("warning: started without root, so the cluster runs only this user's jobs\n"
            "For all users' jobs, %s, and start slurmd as root.",
            startup->place.dir ? "have this user own the directory and be SlurmUser"
                               : "have this user own " LAYOUT_SYSTEM_DATA_DIR
                                 " and " LAYOUT_SYSTEM_RUN_DIR);
    return service_run(service, "controller", &command, NULL, err);
}

int slurmctld_main(int argc, char **argv)
{
    struct service service = {.startup.lock_fd = -1};
    AUTO(error) err = {0};
    int status = 0;

    if (!place_parse(&command_line, argc, argv, &service.startup.place, false))
        status = 1;
    else if (start(&service, &err) < 0)
        status = say_error("%s", err.text);
    startup_done(&service.startup);
    return status;
}
