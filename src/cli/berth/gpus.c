/* `berth gpus`: runs the probe once and shows what it found. It needs no daemon. */
#include "base/str.h"
#include "cli/berth/gpus_print.h"
#include "cli/berth/subcommands.h"
#include "cli/options.h"
#include "cli/probe.h"
#include "cli/say.h"

static int set_json(void *json, const char *value, struct error *err)
{
    (void)value, (void)err;
    *(bool *)json = true;
    return 0;
}

static const struct option_row rows[] = {
    {"json", 0, NULL, set_json, "print JSON instead of tables"},
    {"wait", 0, "[SECONDS]"},
    {0},
};

static const struct command_line command_line = {
    .usage = "berth gpus [--json]",
    .summary = "Show this machine's GPUs, or why none can be found. No cluster has to be running.",
    .rows = rows,
    .is_berth = true,
};

int berth_gpus_main(int argc, char **argv)
{
    AUTO(error) err = {0};
    AUTO(strv) operands = {0};
    AUTO(machine) machine = {0};
    AUTO(gpu_survey) survey = {0};
    bool json = false;

    if (options_parse(&command_line, argc, argv, &json, &operands, &err) < 0) {
        options_complain(&err);
        return 1;
    }
    if (operands.count)
        return say_error("`berth gpus` takes no argument, but was given '%s'", operands.items[0]);

    bool answered = probe_ask(AUTODETECT_FULL, &machine, &survey, &err) == 0;
    if (!answered)
        str_set(&survey.problem, err.text);
    if (json)
        gpus_print_json(&machine, &survey);
    else if (answered)
        gpus_print_tables(&machine, &survey);
    return answered ? 0 : say_error("%s", err.text);
}
