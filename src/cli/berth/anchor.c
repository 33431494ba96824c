/* `berth anchor`: the one process of berth-jobs.service, which keeps that unit's cgroup alive. */
#include <unistd.h>

#include "base/str.h"
#include "cli/berth/subcommands.h"
#include "cli/options.h"
#include "cli/say.h"
#include "os/cgroup_own.h"
#include "os/daemon.h"
#include "os/socket.h"

static const struct command_line command_line = {
    .usage = "berth anchor PID_FILE",
    .summary = "Do nothing, so that the cgroup that this was started in stays. An agent that is\n"
               "started with `slurmd --anchor PID_FILE` runs its jobs there, and can then be\n"
               "restarted under them. berth-jobs.service runs this.",
    .examples = "  berth anchor /run/berth-jobs.pid\n",
    .rows = (const struct option_row[]){{0}},
    .is_berth = true,
};

int berth_anchor_main(int argc, char **argv)
{
    const char *systemd = getenv("NOTIFY_SOCKET");
    AUTO(strv) operands = {0};
    AUTO(error) err = {0};
    int channel_fd = -1;

    if (options_parse(&command_line, argc, argv, NULL, &operands, &err) < 0) {
        options_complain(&err);
        return 1;
    }
    if (operands.count != 1)
        return say_error("`berth anchor` takes one pid file; see its --help");
    cgroup_step_aside();
    if (daemon_begin(operands.items[0], &err) < 0 ||
        (systemd && (channel_fd = socket_connect_datagrams(systemd, &err)) < 0))
        return say_error("%s", err.text);
    daemon_report(&channel_fd, NULL);
    for (;;)
        pause();
}
