/* berth-agent [--dir DIR] [--node NAME] [--simulate-gpus N]. `berth up` starts it. */
#include <errno.h>
#include <getopt.h>

#include "agent/agent.h"
#include "base/log.h"
#include "base/str.h"
#include "os/daemon.h"
#include "os/spawn.h"

static int parse_arguments(struct agent *agent, int argc, char **argv, struct error *err)
{
    static const struct option options[] = {
        {"dir", required_argument, NULL, 'd'},
        {"node", required_argument, NULL, 'n'},
        {"simulate-gpus", required_argument, NULL, 's'},
        {0},
    };
    const char *dir = NULL;
    bool good = agent->channel_fd >= 0;

    for (int code; (code = getopt_long(argc, argv, "", options, NULL)) >= 0;) {
        if (code == 'd')
            dir = optarg;
        else if (code == 'n')
            str_set(&agent->name, optarg);
        else
            good &=
                code == 's' && str_to_int(optarg, 0, SIMULATED_GPUS_MAX, &agent->simulated_gpus);
    }
    if (!good)
        return error_set(err, EINVAL, "`berth up` starts this program");
    return layout_init(&agent->layout, dir, err);
}

static int run(struct agent *agent, struct error *err)
{
    AUTO_FREE char *pid_file = layout_pid_file(&agent->layout, "agent");

    if (daemon_begin(pid_file, err) < 0)
        return -1;

    int result = agent_start(agent, err);
    if (result == 0) {
        uv_run(&agent->loop.uv, UV_RUN_DEFAULT);
        log_info("stopping; running jobs go on");
    }
    agent_stop(agent);
    return result;
}

int main(int argc, char **argv)
{
    struct agent agent = {.channel_fd = spawn_channel()};
    AUTO(error) err = {0};
    int result = parse_arguments(&agent, argc, argv, &err) ?: run(&agent, &err);

    if (result < 0) {
        log_error("%s", err.text);
        daemon_report(&agent.channel_fd, err.text);
    }
    free(agent.name);
    layout_done(&agent.layout);
    return result < 0 || agent.failed;
}
