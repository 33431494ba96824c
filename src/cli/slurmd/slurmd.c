/* slurmd: the agent alone, with Slurm's flags; and -G and -C, which need no daemon. */
#include <errno.h>
#include <unistd.h>

#include "cli/commands.h"
#include "cli/options.h"
#include "cli/probe.h"
#include "cli/say.h"
#include "cli/setters.h"
#include "cli/slurm_files.h"
#include "cli/slurmd/print.h"
#include "cli/slurmd/service.h"
#include "conf/conf.h"
#include "gpu/merge.h"
#include "os/host.h"
#include "proto/codec.h"

struct slurmd_request {
    struct service service;
    bool gres;
    bool hardware;
    bool dynamic;
    char *file;
    char *node;
    char *line; /* --conf */
    char *server;
};

static void slurmd_request_done(struct slurmd_request *request)
{
    startup_done(&request->service.startup);
    free(request->file);
    free(request->node);
    free(request->line);
    free(request->server);
}

FLAG_SETTER(slurmd_request, gres)
FLAG_SETTER(slurmd_request, hardware)
FLAG_SETTER(slurmd_request, dynamic)
TEXT_SETTER(slurmd_request, file)
TEXT_SETTER(slurmd_request, line)
SETTER(slurmd_request, anchor, str_set(&request->service.startup.anchor, value))
/* Any after the first are backups. */
SETTER(slurmd_request, server, str_move(&request->server, str_copy_n(value, strcspn(value, ","))))

// clang-format off
static const struct option_row rows[] = {
    {"",            'C', NULL,          set_hardware,     "print this machine as a line for slurm.conf"},
    {"",            'G', NULL,          set_gres,         "print the node's GPUs and other resources"},
    {"",            'f', "FILE",        set_file,         "the slurm.conf for -G; a daemon gets the controller's"},
    {"",            'N', "NODE",        startup_set_node, "the node that this machine is"},
    {"",            'v', NULL,          service_set_verbose, "log each message; with -G, tell each decision"},
    {"",            'Z', NULL,          set_dynamic,      "join with the hardware found, as any node does that no file names"},
    {"anchor",      0,   "PID_FILE",    set_anchor,       "run jobs in the cgroup that this `berth anchor` keeps"},
    {"conf",        0,   "PARAMETERS",  set_line,         "with -Z, the rest of its NodeName= line"},
    {"conf-server", 0,   "HOST[:PORT]", set_server,       "where the controller is, instead of asking DNS or the token"},
    {"token-file",  0,   "FILE",        startup_set_token_file, "the join token, instead of /etc/berth/token"},
    SERVICE_OPTIONS,
    SIMULATE_OPTION,
    {"", 'b'},
    {"", 'c'},
    {"", 'd', "FILE"},
    {"", 'F', "[FEATURE]"},
    {"", 'L', "FILE"},
    {"", 'M'},
    {"", 'n', "NICE"},
    {"authinfo",      0, "INFO"},
    {"extra",         0, "TEXT"},
    {"instance-id",   0, "ID"},
    {"instance-type", 0, "TYPE"},
    {0},
};
// clang-format on

static const struct command_line command_line = {
    .usage = "slurmd [OPTION]...",
    .summary =
        "Start this machine's agent, or with -G or -C show what it would offer. Without -D it\n"
        "goes into the background and writes SlurmdPidFile.",
    .examples = "  slurmd -C\n"
                "  slurmd -G -f /etc/slurm/slurm.conf\n"
                "  slurmd --conf-server head --token-file /etc/berth/token\n",
    .rows = rows,
};

/* Keys that are not supported stop only a daemon, so they are not told here. */
static bool read_config(const char *given, struct config *config)
{
    AUTO_FREE char *path = slurm_files_find(given);
    AUTO(findings) findings = {0};
    bool sound = true;

    if (path)
        conf_read(path, config, &findings);
    else
        *config = config_default();
    vec_each (finding, &findings) {
        AUTO_FREE char *text = finding_format(finding);

        if (finding->kind == FINDING_ERROR)
            say_error("%s", text);
        else if (finding->kind == FINDING_WARNING)
            say("warning: %s", text);
        sound &= finding->kind != FINDING_ERROR;
    }
    return sound;
}

/* A probe that fails on the GPUs has still told of the machine, and its error is their problem. */
static int look(enum autodetect detect, struct machine *machine, struct gpu_survey *found)
{
    AUTO(error) err = {0};

    if (probe_ask(detect, machine, found, &err) == 0)
        return 0;
    str_set(&found->problem, err.text);
    return say_error("%s", err.text);
}

static int show_gres(const struct slurmd_request *request)
{
    AUTO(config) config = {0};
    AUTO(machine) machine = {0};
    AUTO(gpu_survey) found = {0};
    AUTO(strv) decisions = {0};

    if (!read_config(request->file, &config))
        return 1;

    AUTO(node_setup) setup = config_node_setup(&config, request->node);
    if (config.path && !node_setup_is_configured(&setup))
        say("%s does not name the node %s, so it offers all that it has\n"
            "To see one of the file's nodes, give -N NODE.",
            config.path, request->node);

    int status = look(node_setup_detection(&setup), &machine, &found);
    if (!machine.cpus)
        return 1;

    AUTO(device_files) existing = merge_examine_files(&setup);
    AUTO(inventory) inventory = merge_inventory(&setup, &machine, &found, &existing, &decisions);
    if (request->service.verbose || setup.settings.debug_gres)
        vec_each (decision, &decisions)
            say("%s", *decision);
    print_gres(&setup, &inventory);
    return status;
}

static int show_hardware(const struct slurmd_request *request)
{
    AUTO(machine) machine = {0};
    AUTO(gpu_survey) found = {0};
    int status = look(AUTODETECT_FULL, &machine, &found);

    if (machine.cpus)
        print_node(request->node, &machine, &found);
    return status;
}

/* At a first boot, slurmd may come before the slurmctld beside it. */
static bool is_controllers_host(const struct layout *layout, const char *conf)
{
    AUTO_FREE char *host = host_short_name();
    AUTO(config) config = {0};
    AUTO(findings) findings = {0};

    if (conf && !layout_has_joined(layout))
        conf_read(conf, &config, &findings);
    return layout_has_controller(layout) || str_equal(config.settings.controller_host, host) ||
           str_equal(config.settings.controller_host, "localhost");
}

/* Sites give every host the same files, so the controller's own may have a token too. */
static int find_token(struct slurmd_request *request, const char *conf, struct error *err)
{
    struct startup *startup = &request->service.startup;
    const struct layout *layout = &startup->place.layout;

    if (is_controllers_host(layout, startup->token || request->server ? NULL : conf)) {
        free(TAKE(startup->token));
        return 0;
    }
    if (!startup->token && access(layout->token, F_OK) == 0)
        return startup_set_token_file(startup, layout->token, err);
    if (startup->token || layout_has_joined(layout))
        return 0;
    return error_set(
        err, ENOENT,
        "this host has not joined a cluster, and there is no token in %s\n"
        "Put there what `berth token` prints on the controller's host, or give --token-file.",
        layout->token);
}

static int add_line(const struct slurmd_request *request, struct strv *command, struct error *err)
{
    AUTO(node_config) line = {0};

    if (!request->dynamic)
        return error_set(err, EINVAL, "--conf is only for a node that is started with -Z");
    if (conf_load_node("slurmd --conf", request->line, &line, err) < 0)
        return -1;

    AUTO_FREE char *text = codec_to_text(&node_config_schema, &line);
    strv_addf(command, "--line=%s", text);
    return 0;
}

static int start_agent(struct slurmd_request *request, struct error *err)
{
    struct startup *startup = &request->service.startup;
    AUTO_FREE char *conf =
        startup->place.dir ? str_copy(request->file) : slurm_files_find(request->file);
    AUTO(strv) command = {0};

    if (geteuid() == 0)
        startup_heed_slurm_user(startup, conf);
    if (find_token(request, conf, err) < 0 || startup_begin(startup, err) < 0 ||
        startup_agent_command(startup, &command, err) < 0 ||
        (request->line && add_line(request, &command, err) < 0))
        return -1;
    strv_add(&command, "--service");
    if (request->server)
        strv_addf(&command, "--conf-server=%s", request->server);
    return service_run(&request->service, "agent", &command, conf, err);
}

int slurmd_main(int argc, char **argv)
{
    AUTO(slurmd_request) request = {.service.startup.lock_fd = -1};
    AUTO(error) err = {0};

    if (!place_parse(&command_line, argc, argv, &request.service.startup.place, false))
        return 1;
    request.node = str_copy(request.service.startup.given.node) ?: host_short_name();
    if (request.hardware)
        return show_hardware(&request);
    if (request.gres)
        return show_gres(&request);
    return start_agent(&request, &err) < 0 ? say_error("%s", err.text) : 0;
}
