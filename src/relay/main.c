/*
 * berth-relay hub|proxy: carries a step between srun and its other hosts, and starts MPI. srun runs
 * the hub and each supervisor its node's relay, always as the step's user.
 */
#include <signal.h>

#include "base/log.h"
#include "base/str.h"
#include "os/rlimit.h"
#include "os/spawn.h"
#include "proto/frame.h"
#include "relay/hub.h"
#include "relay/proxy.h"

int main(int argc, char **argv)
{
    AUTO(relay_order) order = {0};
    AUTO(error) err = {0};
    int channel_fd = spawn_channel();
    sigset_t signals;

    if (argc != 2 || channel_fd < 0) {
        log_error("srun and the supervisor start this program");
        return 1;
    }
    /* What is meant for the job that srun runs in reaches the hub too. It leaves with its channel.
     */
    sigfillset(&signals);
    sigprocmask(SIG_BLOCK, &signals, NULL);
    rlimit_raise_open_files();
    if (frame_expect(channel_fd, MSG_RELAY, &order, -1, &err) == 0 &&
        (str_equal(argv[1], "hub") ? hub_run(channel_fd, &order.contact, &err)
                                   : proxy_run(channel_fd, &order, &err)) == 0)
        return 0;
    frame_send(channel_fd, MSG_ERROR, &(struct refusal){err.code, err.text}, NULL);
    return 1;
}
