/* slurmd -G and -C, which need no daemon. The node's daemon itself is started by `berth up`. */
#include <errno.h>

#include "cli/commands.h"
#include "cli/options.h"
#include "cli/probe.h"
#include "cli/say.h"
#include "cli/setters.h"
#include "cli/slurm_files.h"
#include "cli/slurmd/print.h"
#include "conf/conf.h"
#include "gpu/merge.h"
#include "os/host.h"

#define USE_BERTH_UP "Start the node with `berth up --conf FILE`."

struct slurmd_request {
    bool gres;
    bool hardware;
    bool verbose;
    char *file;
    char *node;
};

static void slurmd_request_done(struct slurmd_request *request)
{
    free(request->file);
    free(request->node);
}

FLAG_SETTER(slurmd_request, gres)
FLAG_SETTER(slurmd_request, hardware)
FLAG_SETTER(slurmd_request, verbose)
TEXT_SETTER(slurmd_request, file)
TEXT_SETTER(slurmd_request, node)

// clang-format off
static const struct option_row rows[] = {
    {"", 'C', NULL,   set_hardware, "print this machine as a line for slurm.conf"},
    {"", 'f', "FILE", set_file,     "the slurm.conf to read"},
    {"", 'G', NULL,   set_gres,     "print the node's GPUs and other resources"},
    {"", 'N', "NODE", set_node,     "the node that this machine is"},
    {"", 'v', NULL,   set_verbose,  "with -G, tell each decision"},
    {"", 'b'},
    {"", 'c'},
    {"", 'd', "FILE"},
    {"", 'D'},
    {"", 'F', "[FEATURE]"},
    {"", 'L', "FILE"},
    {"", 'M'},
    {"", 'n', "NICE"},
    {"", 's'},
    {"", 'Z'},
    {"authinfo",      0, "INFO"},
    {"conf",          0, "PARAMETERS"},
    {"conf-server",   0, "HOST"},
    {"extra",         0, "TEXT"},
    {"instance-id",   0, "ID"},
    {"instance-type", 0, "TYPE"},
    {"systemd"},
    {0},
};
// clang-format on

static const struct command_line command_line = {
    .usage = "slurmd -G [-f FILE] [-N NODE] [-v] | slurmd -C",
    .summary = "Show what this machine would offer as a node. `berth up` starts the node itself.",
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

    int status = look(setup.autodetect, &machine, &found);
    if (!machine.cpus)
        return 1;

    AUTO(device_files) existing = merge_examine_files(&setup);
    AUTO(inventory) inventory = merge_inventory(&setup, &machine, &found, &existing, &decisions);
    if (request->verbose || setup.settings.debug_gres)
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

int slurmd_main(int argc, char **argv)
{
    AUTO(slurmd_request) request = {.node = host_short_name()};
    AUTO(strv) operands = {0};
    AUTO(error) err = {0};

    if (options_parse(&command_line, argc, argv, &request, &operands, &err) < 0) {
        if (err.code == ENOTSUP)
            return say_error("%s\n" USE_BERTH_UP, err.text);
        options_complain(&err);
        return 1;
    }
    if (operands.count)
        return say_error("slurmd takes no argument, but was given '%s'", operands.items[0]);
    if (request.hardware)
        return show_hardware(&request);
    if (request.gres)
        return show_gres(&request);
    return say_error("running as a daemon is not supported; only -G and -C are\n" USE_BERTH_UP);
}
