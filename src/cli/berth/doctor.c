/* `berth doctor`: reads the options, asks the probe, and becomes berth-doctor. */
#include <fcntl.h>
#include <sys/mman.h>
#include <unistd.h>

#include "cli/berth/subcommands.h"
#include "cli/options.h"
#include "cli/probe.h"
#include "cli/say.h"
#include "cli/setters.h"
#include "cli/slurm_files.h"
#include "os/file.h"
#include "os/spawn.h"
#include "proto/codec.h"
#include "proto/referral.h"

TEXT_SETTER(referral, conf)
TEXT_SETTER(referral, node)
TEXT_SETTER(referral, slurm_version)
TEXT_SETTER(referral, node_state)
FLAG_SETTER(referral, offline)
FLAG_SETTER(referral, json)
FLAG_SETTER(referral, fix)

// clang-format off
static const struct option_row rows[] = {
    {"conf",          0, "FILE",    set_conf,          "the slurm.conf to check"},
    {"node",          0, "NAME",    set_node,          "this machine's name in it (default: the host's)"},
    {"offline",       0, NULL,      set_offline,       "judge by the files alone"},
    {"slurm-version", 0, "VERSION", set_slurm_version, "the site's Slurm (default: the installed one)"},
    {"node-state",    0, "FILE",    set_node_state,    "the output of `scontrol show node`, or -"},
    {"fix",           0, NULL,      set_fix,           "print the corrections as a unified diff"},
    {"json",          0, NULL,      set_json,          "print JSON"},
    {0},
};
// clang-format on

static const struct command_line command_line = {
    .usage = "berth doctor [--conf FILE] [--node NAME | --offline] [--fix | --json]",
    .summary =
        "Find what is wrong with a Slurm GPU site, and say how to fix it. It needs no daemon,\n"
        "changes no file and contacts no host. The exit status is 0 with no errors, 1 with\n"
        "errors, and 2 if the files cannot be read.",
    .examples = "  berth doctor --offline --slurm-version 24.11\n"
                "  berth doctor --fix >fix.diff\n"
                "  scontrol show node | berth doctor --node-state -\n",
    .rows = rows,
    .is_berth = true,
};

static int complete(struct referral *referral, const struct strv *operands, struct error *err)
{
    if (operands->count)
        return error_set(err, 0, "`berth doctor` takes no argument; write --conf %s",
                         operands->items[0]);
    if (referral->offline && referral->node)
        return error_set(err, 0, "--node checks this machine and --offline does not; give one");
    if (referral->fix && referral->json)
        return error_set(err, 0, "--fix and --json are two forms of output; give one");
    referral->is_own_conf = !referral->conf;
    str_move(&referral->conf, slurm_files_find(referral->conf));
    if (!referral->conf)
        return error_set(err, 0,
                         "there is no slurm.conf in the usual places\n"
                         "Name it with --conf or SLURM_CONF.");
    return 0;
}

/* A probe that hangs or crashes is one more thing to report. */
static void look(struct referral *referral)
{
    AUTO(error) err = {0};

    if (probe_ask(AUTODETECT_FULL, &referral->machine, &referral->survey, &err) == 0)
        return;
    str_set(&referral->survey.problem, err.text);
    referral->survey.driver_state = DRIVER_UNKNOWN;
}

static int refer(const struct referral *referral, struct error *err)
{
    AUTO_FREE char *text = codec_to_text(&referral_schema, referral);
    AUTO_CLOSE int fd = memfd_create("referral", MFD_CLOEXEC);

    if (fd < 0 || file_write_all(fd, text, strlen(text)) < 0 || lseek(fd, 0, SEEK_SET) < 0 ||
        fcntl(fd, F_SETFD, 0) < 0)
        return error_sys(err, "cannot write to a file in memory");

    /* Not a fixed number: `--node-state /dev/fd/3` must stay the user's. */
    AUTO_FREE char *number = str_format("%d", fd);
    return spawn_become_own("berth-doctor", (const char *[]){number, NULL}, err);
}

int berth_doctor_main(int argc, char **argv)
{
    AUTO(referral) referral = {0};
    AUTO(strv) operands = {0};
    AUTO(error) err = {0};

    if (options_parse(&command_line, argc, argv, &referral, &operands, &err) < 0) {
        options_complain(&err);
        return DOCTOR_COULD_NOT_CHECK;
    }
    if (complete(&referral, &operands, &err) == 0) {
        if (!referral.offline)
            look(&referral);
        refer(&referral, &err);
    }
    say_error("%s", err.text);
    return DOCTOR_COULD_NOT_CHECK;
}
