/*
 * berth-controller [--dir DIR] [--conf FILE] [--listen ADDR:PORT] [--node NAME] [--user UID]
 * [--verbose]: keeps the queue and the history. `berth up` starts it.
 */
#include <errno.h>
#include <getopt.h>
#include <malloc.h>
#include <pwd.h>
#include <unistd.h>

#include "base/log.h"
#include "base/str.h"
#include "controller/controller.h"
#include "os/daemon.h"
#include "os/host.h"
#include "os/identity.h"
#include "os/spawn.h"

static int parse_arguments(struct controller *controller, int argc, char **argv, struct error *err)
{
    static const struct option options[] = {
        {"dir", required_argument, NULL, 'd'},
        {"conf", required_argument, NULL, 'c'},
        {"listen", required_argument, NULL, 'l'},
        {"node", required_argument, NULL, 'n'},
        {"user", required_argument, NULL, 'u'},
        {"verbose", no_argument, NULL, 'v'},
        {0},
    };
    const char *dir = NULL;
    int64_t user = 0;
    bool good = spawn_channel() >= 0;

    for (int code; (code = getopt_long(argc, argv, "", options, NULL)) >= 0;) {
        if (code == 'd')
            dir = optarg;
        else if (code == 'c')
            controller->conf = optarg;
        else if (code == 'l')
            controller->listen = optarg;
        else if (code == 'n')
            str_set(&controller->own_name, optarg);
        else if (code == 'u')
            good &= str_to_int(optarg, 1, UINT32_MAX - 1, &user);
        else if (code == 'v')
            log_be_verbose();
        else
            good = false;
    }
    if (!good)
        return error_set(err, EINVAL, "`berth up` starts this program");
    if (layout_init(&controller->layout, dir, err) < 0)
        return -1;
    if (user)
        layout_entrust(&controller->layout, (uid_t)user);
    return 0;
}

static int give_up_root(uid_t owner, struct error *err)
{
    if (geteuid() == owner)
        return 0;

    const struct passwd *entry = getpwuid(owner);
    if (!entry)
        return error_set(err, ENOENT, "its directory belongs to uid %u, which is no user", owner);

    AUTO(identity) identity = identity_look_up(owner, entry->pw_gid);
    return identity_assume(&identity, err);
}

static int run(struct controller *controller, int *channel_fd, struct error *err)
{
    AUTO_FREE char *pid_file = layout_pid_file(&controller->layout, "controller");

    if (give_up_root(controller->layout.owner, err) < 0 || daemon_begin(pid_file, err) < 0)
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
    daemon_end(pid_file);
    return result;
}

int main(int argc, char **argv)
{
    struct controller controller = {.own_name = host_short_name()};
    int channel_fd = spawn_channel();
    AUTO(error) err = {0};

#ifdef M_MXFAST
    mallopt(M_MXFAST, 0); /* or this thread would merge the small blocks that commits have freed */
#endif
    int result =
        parse_arguments(&controller, argc, argv, &err) ?: run(&controller, &channel_fd, &err);

    if (result < 0) {
        log_error("%s", err.text);
        daemon_report(&channel_fd, err.text);
    }
    free(controller.own_name);
    layout_done(&controller.layout);
    return result < 0;
}
