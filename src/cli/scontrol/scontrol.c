/* scontrol: finds the word. */
#include <stdio.h>

#include "base/version.h"
#include "cli/commands.h"
#include "cli/options.h"
#include "cli/say.h"
#include "cli/scontrol/words.h"
#include "cli/setters.h"
#include "os/host.h"

FLAG_SETTER(scontrol, all)
FLAG_SETTER(scontrol, one_line)
SETTER(scontrol, details, request->view.details = true)

static void scontrol_done(struct scontrol *scontrol)
{
    client_done(&scontrol->client);
    view_done(&scontrol->view);
}

static int ping(struct scontrol *scontrol, char *const *args)
{
    AUTO_FREE char *host = host_short_name();
    AUTO(error) err = {0};
    bool up = client_call(&scontrol->client, MSG_LIST_NODES, NULL, MSG_CLUSTER,
                          &scontrol->view.cluster, &err) == 0;

    (void)args;
    printf("Slurmctld(primary) at %s is %s\n", host, up ? "UP" : "DOWN");
    return up ? 0 : say_error("%s", err.text);
}

static int version(struct scontrol *scontrol, char *const *args)
{
    (void)scontrol, (void)args;
    puts("slurm " SLURM_VERSION);
    return 0;
}

// clang-format off
static const struct word words[] = {
    {"hold",        scontrol_hold,        1, SIZE_MAX},
    {"holdu",       scontrol_uhold,       1, SIZE_MAX},
    {"ping",        ping,                 0, 0},
    {"reconfigure", scontrol_reconfigure, 0, 0},
    {"release",     scontrol_release,     1, SIZE_MAX},
    {"show",        scontrol_show,        1, SIZE_MAX},
    {"uhold",       scontrol_uhold,       1, SIZE_MAX},
    {"update",      scontrol_update,      0, SIZE_MAX},
    {"version",     version,              0, 0},

    {"abort"}, {"all"}, {"cancel_reboot"}, {"cluster"}, {"completing"}, {"create"}, {"delete"},
    {"details"}, {"errnumstr"}, {"exit"}, {"fsdampeningfactor"}, {"getaddrs"}, {"gethost"}, {"help"},
    {"hide"}, {"listjobs"}, {"listpids"}, {"liststeps"}, {"notify"}, {"oneliner"}, {"pidinfo"},
    {"power"}, {"quiet"}, {"quit"}, {"reboot"}, {"requeue"}, {"requeuehold"},
    {"resume"}, {"schedloglevel"}, {"setdebug"}, {"setdebugflags"}, {"shutdown"}, {"suspend"},
    {"takeover"}, {"token"}, {"top"}, {"verbose"}, {"wait_job"}, {"write"},
    {0},
};

static const struct option_row rows[] = {
    {"all",      'a', NULL, set_all,      "include hidden partitions", "SCONTROL_ALL"},
    {"details",  'd', NULL, set_details,  "show which CPUs and GPUs are in use"},
    {"oneliner", 'o', NULL, set_one_line, "give each record one line"},

    {"clusters", 'M', "NAME", .variables = "SLURM_CLUSTERS"},
    {"federation", .variables = "SCONTROL_FEDERATION"},
    {"future", 'F', .variables = "SCONTROL_FUTURE"},
    {"hide"},
    {"json", 0, "[PARSER]"},
    {"local", .variables = "SCONTROL_LOCAL"},
    {"quiet", 'Q'},
    {"sibling", .variables = "SCONTROL_SIBLING"},
    {"uid", 'u', "USER"},
    {"verbose", 'v'},
    {"yaml", 0, "[PARSER]"},
    {0},
};
// clang-format on

static const struct command_line command_line = {
    .usage = "scontrol [OPTION]... COMMAND",
    .summary = "Show and control jobs and nodes. The commands are:\n\n"
               "  show job [ID]                 everything about a job\n"
               "  show node [NAMES]             a node, its GPUs and its fence\n"
               "  show partition [NAME]         a partition\n"
               "  show hostnames [NAMES]        a list of nodes, one to a line\n"
               "  show hostlist[sorted] NAMES   the reverse: names folded into ranges\n"
               "  show config                   the settings in force\n"
               "  reconfigure                   read slurm.conf and gres.conf again\n"
               "  update NodeName=NAMES KEY=... set State, Reason, Features, Weight or Gres;\n"
               "                                with Gpu=INDEX, the State of one GPU\n"
               "  hold IDS                      keep jobs from starting\n"
               "  uhold IDS                     the same, but their owners can release them\n"
               "  release IDS                   let them start\n"
               "  ping                          say whether the controller is up\n"
               "  version                       show the version",
    .examples = "  scontrol -d show job 12\n"
                "  scontrol hold 12,13\n"
                "  scontrol update NodeName=gpu1 Gpu=3 State=DRAIN Reason='runs hot'\n",
    .rows = rows,
};

static int run(struct scontrol *scontrol, const struct strv *operands)
{
    const char *text = operands->items[0];
    const struct word *word = word_find(words, text);

    if (!word)
        return scontrol_fail("invalid keyword: %s", text);
    if (!word->run)
        return say_error("'%s' is not supported by this version of Berth", word->name);
    if (operands->count - 1 < word->min_args)
        return scontrol_fail("too few arguments for keyword:%s", text);
    if (operands->count - 1 > word->max_args)
        return scontrol_fail("too many arguments for keyword:%s", text);
    return word->run(scontrol, operands->items + 1);
}

int scontrol_main(int argc, char **argv)
{
    AUTO(scontrol) scontrol = {client_open(NULL), view_open()};
    AUTO(strv) operands = {0};
    AUTO(error) err = {0};

    if (options_from_environment(&command_line, &scontrol, &err) < 0 ||
        options_parse(&command_line, argc, argv, &scontrol, &operands, &err) < 0) {
        options_complain(&err);
        return 1;
    }
    if (!operands.count)
        return say_error("interactive mode is not supported by this version of Berth\n"
                         "Give a command; `scontrol --help` lists them.");
    return run(&scontrol, &operands);
}
