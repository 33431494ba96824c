/* `berth gpus`: shows what the probe finds, or waits until that is all. It needs no daemon. */
#include <errno.h>
#include <stdio.h>
#include <unistd.h>

#include "base/buf.h"
#include "base/str.h"
#include "cli/berth/gpus_print.h"
#include "cli/berth/gpus_wait.h"
#include "cli/berth/subcommands.h"
#include "cli/options.h"
#include "cli/probe.h"
#include "cli/say.h"
#include "cli/setters.h"
#include "cli/slurm_files.h"
#include "conf/conf.h"
#include "os/host.h"

enum {
    WAIT_DEFAULT_S = 120,
    WAIT_MAX_S = 24 * 60 * 60,
};

struct gpus_options {
    bool json;
    bool conf_lines;
    bool wait;
    int64_t wait_s;
    const char *conf;
    const char *node;
};

static int set_json(void *target, const char *value, struct error *err)
{
    struct gpus_options *options = target;

    (void)value, (void)err;
    options->json = true;
    return 0;
}

FLAG_SETTER(gpus_options, conf_lines)

static int set_wait(void *target, const char *value, struct error *err)
{
    struct gpus_options *options = target;

    options->wait = true;
    options->wait_s = WAIT_DEFAULT_S;
    if (value && !str_to_int(value, 0, WAIT_MAX_S, &options->wait_s))
        return error_set(err, ERANGE, "--wait takes whole seconds from 0 to %d, not '%s'",
                         WAIT_MAX_S, value);
    return 0;
}

static int set_conf(void *target, const char *value, struct error *err)
{
    struct gpus_options *options = target;

    (void)err;
    options->conf = value;
    return 0;
}

static int set_node(void *target, const char *value, struct error *err)
{
    struct gpus_options *options = target;

    (void)err;
    options->node = value;
    return 0;
}

static const struct option_row rows[] = {
    {"json", 0, NULL, set_json, "print JSON instead of tables"},
    {"conf-lines", 0, NULL, set_conf_lines, "print the lines of Slurm's files for this machine"},
    {"wait", 0, "[SECONDS]", set_wait, "wait for all that are expected (default: 120 s)"},
    {"conf", 0, "FILE", set_conf, "the slurm.conf that says what to look for"},
    {"node", 0, "NAME", set_node, "this node's name in it (default: the host's)"},
    {0},
};

static const struct command_line command_line = {
    .usage = "berth gpus [--json | --conf-lines] [--wait[=SECONDS]] [--conf FILE] [--node NAME]",
    .summary = "Show this machine's GPUs, or why none can be found. No cluster has to be running.\n"
               "With --wait, have their device files made, and fail unless every GPU on the PCI\n"
               "bus and in Slurm's files is ready in time.",
    .examples = "  berth gpus\n"
                "  berth gpus --conf-lines\n"
                "  sudo berth gpus --wait=60\n",
    .rows = rows,
    .is_berth = true,
};

/* NULL if there is none. A node that gets its configuration from the controller has no files. */
static char *find_conf(const struct gpus_options *options)
{
    if (!options->wait && !options->conf && !options->node)
        return NULL;

    AUTO_FREE char *path = slurm_files_find(options->conf);
    if (path && !options->conf && access(path, F_OK) < 0 && errno == ENOENT) {
        say("%s does not exist, so only the hardware says what to expect", path);
        return NULL;
    }
    return TAKE(path);
}

/* Keys that Berth does not support are no obstacle: the files may be those of a stock slurmd. */
static int read_conf(const char *path, struct config *config, struct error *err)
{
    AUTO(findings) findings = {0};
    AUTO(buf) errors = {0};

    conf_read(path, config, &findings);
    vec_each (finding, &findings) {
        AUTO_FREE char *line = finding_format(finding);

        if (finding->kind == FINDING_ERROR) {
            buf_separate(&errors, "\n");
            buf_add_str(&errors, line);
        }
    }
    return errors.length ? error_set(err, EINVAL, "%s", errors.data) : 0;
}

static int read_setup(const struct gpus_options *options, struct node_setup *setup,
                      struct error *err)
{
    AUTO_FREE char *path = find_conf(options);
    AUTO_FREE char *name = str_copy(options->node) ?: host_short_name();
    AUTO(config) config = path ? (struct config){0} : config_default();

    if (path && read_conf(path, &config, err) < 0)
        return -1;
    if (path && options->node && !config_find_node(&config, name))
        return error_set(err, ENOENT, "%s has no node '%s'\nGive --node a name from NodeName=.",
                         path, name);
    *setup = config_node_setup(&config, name);
    return 0;
}

static int show(const struct node_setup *setup, bool json)
{
    AUTO(error) err = {0};
    AUTO(machine) machine = {0};
    AUTO(gpu_survey) survey = {0};
    /* Whoever asks what there is does not mean that nothing should be looked for. */
    enum autodetect detect =
        setup->autodetect == AUTODETECT_OFF ? AUTODETECT_FULL : setup->autodetect;
    bool answered = probe_ask(detect, &machine, &survey, &err) == 0;

    if (!answered)
        str_set(&survey.problem, err.text);
    if (json)
        gpus_print_json(&machine, &survey);
    else if (answered)
        gpus_print_tables(&machine, &survey);
    return answered ? 0 : say_error("%s", err.text);
}

static int await(const struct node_setup *setup, const struct gpus_options *options)
{
    AUTO(error) err = {0};
    AUTO(machine) machine = {0};
    AUTO(gpu_survey) survey = {0};
    int count = gpus_wait(setup, (int)options->wait_s, &machine, &survey, &err);

    if (options->json)
        gpus_print_json(&machine, &survey);
    else if (count > 0)
        printf("%d %s ready.\n", count, count == 1 ? "GPU is" : "GPUs are");
    else if (count == 0)
        puts("No GPU is expected.");
    return count < 0 ? say_error("%s", err.text) : 0;
}

/* The files play no part: these lines are for whoever has none yet, or wrong ones. */
static int show_conf_lines(const struct gpus_options *options)
{
    AUTO_FREE char *name = str_copy(options->node) ?: host_short_name();
    AUTO(error) err = {0};
    AUTO(machine) machine = {0};
    AUTO(gpu_survey) survey = {0};

    if (options->json || options->wait || options->conf)
        return say_error("--conf-lines describes the hardware as it is, and takes only --node");
    if (probe_ask(AUTODETECT_FULL, &machine, &survey, &err) < 0)
        return say_error("%s", err.text);
    return gpus_print_conf_lines(name, &machine, &survey) ? 0 : 1;
}

int berth_gpus_main(int argc, char **argv)
{
    AUTO(error) err = {0};
    AUTO(strv) operands = {0};
    AUTO(node_setup) setup = {0};
    struct gpus_options options = {0};

    if (options_parse(&command_line, argc, argv, &options, &operands, &err) < 0) {
        options_complain(&err);
        return 1;
    }
    if (operands.count)
        return say_error("`berth gpus` takes no argument, but was given '%s'%s", operands.items[0],
                         options.wait ? "\nFor a time, write --wait=SECONDS." : "");
    if (options.conf_lines)
        return show_conf_lines(&options);
    if (read_setup(&options, &setup, &err) < 0)
        return say_error("%s", err.text);
    return options.wait ? await(&setup, &options) : show(&setup, options.json);
}
