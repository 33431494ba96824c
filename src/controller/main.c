/* berth-controller [DIR]: keeps the queue and the history. `berth up` starts it. */
#include <errno.h>
#include <unistd.h>

#include "base/log.h"
#include "controller/controller.h"
#include "os/daemon.h"
#include "os/spawn.h"

static int run(struct controller *controller, const char *dir, int *channel_fd, struct error *err)
{
    if (layout_init(&controller->layout, dir, err) < 0)
        return -1;

    AUTO_FREE char *pid_file = layout_pid_file(&controller->layout, "controller");
    if (daemon_begin(pid_file, err) < 0)
        return -1;
    if (chdir("/") < 0)
        return error_sys(err, "cannot change to /");

    int result = controller_start(controller, err);
    if (result == 0) {
        daemon_report(channel_fd, NULL);
        uv_run(&controller->loop.uv, UV_RUN_DEFAULT);
        log_info("stopping");
    }
    controller_stop(controller);
    return result;
}

int main(int argc, char **argv)
{
    struct controller controller = {.config = config_default()};
    int channel_fd = spawn_channel();
    AUTO(error) err = {0};
    int result = channel_fd < 0 ? error_set(&err, EINVAL, "`berth up` starts this program")
                                : run(&controller, argc > 1 ? argv[1] : NULL, &channel_fd, &err);

    if (result < 0) {
        log_error("%s", err.text);
        daemon_report(&channel_fd, err.text);
    }
    config_done(&controller.config);
    layout_done(&controller.layout);
    return result < 0;
}
