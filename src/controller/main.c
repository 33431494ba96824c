/*
 * berth-controller [--dir DIR] [--conf FILE]: keeps the queue and the history. `berth up` starts
 * it.
 */
#include <errno.h>
#include <getopt.h>
#include <unistd.h>

#include "base/log.h"
#include "controller/controller.h"
#include "os/daemon.h"
#include "os/spawn.h"

static int parse_arguments(struct controller *controller, int argc, char **argv, const char **conf,
                           struct error *err)
{
    static const struct option options[] = {
        {"dir", required_argument, NULL, 'd'},
        {"conf", required_argument, NULL, 'c'},
        {0},
    };
    const char *dir = NULL;
    int code;

    while ((code = getopt_long(argc, argv, "", options, NULL)) == 'd' || code == 'c')
        *(code == 'd' ? &dir : conf) = optarg;
    if (code >= 0 || spawn_channel() < 0)
        return error_set(err, EINVAL, "`berth up` starts this program");
    return layout_init(&controller->layout, dir, err);
}

static int run(struct controller *controller, const char *conf, int *channel_fd, struct error *err)
{
    AUTO_FREE char *pid_file = layout_pid_file(&controller->layout, "controller");

    if (daemon_begin(pid_file, err) < 0)
        return -1;
    if (chdir("/") < 0)
        return error_sys(err, "cannot change to /");

    int result = controller_start(controller, conf, err);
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
    struct controller controller = {0};
    int channel_fd = spawn_channel();
    const char *conf = NULL;
    AUTO(error) err = {0};
    int result = parse_arguments(&controller, argc, argv, &conf, &err)
                     ?: run(&controller, conf, &channel_fd, &err);

    if (result < 0) {
        log_error("%s", err.text);
        daemon_report(&channel_fd, err.text);
    }
    layout_done(&controller.layout);
    return result < 0;
}
