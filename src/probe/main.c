/*
 * berth-probe: looks at the hardware once, reports on its channel, and exits. It is the only
 * process that loads a vendor's library, so a driver that hangs or crashes costs nothing else.
 */
#include <signal.h>
#include <stdio.h>
#include <sys/prctl.h>
#include <sys/stat.h>

#include "base/log.h"
#include "gpu/nvml_survey.h"
#include "os/spawn.h"
#include "probe/topology.h"
#include "proto/frame.h"

static bool has_channel(void)
{
    struct stat status;

    return fstat(SPAWN_CHANNEL_FD, &status) == 0 && S_ISSOCK(status.st_mode);
}

/* The machine goes first, so that a node can run CPU jobs whatever the driver does. */
static int report(struct error *err)
{
    AUTO(machine) machine = {0};

    if (topology_read(&machine, err) < 0 ||
        frame_send(SPAWN_CHANNEL_FD, MSG_MACHINE, &machine, err) < 0)
        return -1;

    AUTO(gpu_survey) survey = nvml_survey(&machine);
    return frame_send(SPAWN_CHANNEL_FD, MSG_GPU_SURVEY, &survey, err);
}

int main(void)
{
    AUTO(error) err = {0};

    if (!has_channel()) {
        fputs("berth-probe is started by Berth's other programs. To see what it finds, run "
              "`berth gpus`.\n",
              stderr);
        return 2;
    }
    /* A stuck probe must not outlive whoever asked. If they have gone already, sending fails. */
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    if (report(&err) < 0) {
        log_error("%s", err.text);
        frame_send(SPAWN_CHANNEL_FD, MSG_ERROR, &(struct refusal){err.code, err.text}, NULL);
        return 1;
    }
    return 0;
}
