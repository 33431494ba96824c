/* berth-agent [OPTION]...: runs this host's steps. `berth up`, `berth join` and slurmd start it. */
#include <errno.h>
#include <getopt.h>

#include "agent/agent.h"
#include "base/log.h"
#include "base/str.h"
#include "os/daemon.h"
#include "os/spawn.h"
#include "proto/codec.h"

static bool take_option(struct agent_options *options, int code, const char **dir)
{
    switch (code) {
    case 'd':
        *dir = optarg;
        return true;
    case 'n':
        options->node = optarg;
        return true;
    case 'g':
        return str_to_int(optarg, 0, SIMULATED_GPUS_MAX, &options->simulated_gpus);
    case 'c':
        options->server = optarg;
        return true;
    case 'a':
        options->anchor = optarg;
        return true;
    case 's':
        options->as_service = true;
        return true;
    case 'v':
        log_be_verbose();
        return true;
    case 'l':
        node_config_done(&options->own_line);
        return codec_from_text(&node_config_schema, optarg, &options->own_line, NULL) == 0;
    default:
        return false;
    }
}

static int parse_arguments(struct agent *agent, int argc, char **argv, struct error *err)
{
    static const struct option options[] = {
        {"dir", required_argument, NULL, 'd'},
        {"node", required_argument, NULL, 'n'},
        {"simulate-gpus", required_argument, NULL, 'g'},
        {"conf-server", required_argument, NULL, 'c'},
        {"anchor", required_argument, NULL, 'a'},
        {"service", no_argument, NULL, 's'},
        {"line", required_argument, NULL, 'l'},
        {"verbose", no_argument, NULL, 'v'},
        {0},
    };
    const char *dir = NULL;
    bool good = agent->channel_fd >= 0;

    agent->options.token = str_copy(getenv(DAEMON_TOKEN_VARIABLE));
    unsetenv(DAEMON_TOKEN_VARIABLE);
    for (int code; (code = getopt_long(argc, argv, "", options, NULL)) >= 0;)
        good &= take_option(&agent->options, code, &dir);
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
    daemon_end(pid_file);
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
    free(agent.options.token);
    node_config_done(&agent.options.own_line);
    layout_done(&agent.layout);
    return result < 0 || agent.failed;
}
