/* scontrol: finds the word. */
#include <stdio.h>
#include <unistd.h>

#include "base/version.h"
#include "cli/clusters.h"
#include "cli/commands.h"
#include "cli/line.h"
#include "cli/options.h"
#include "cli/say.h"
#include "cli/scontrol/words.h"
#include "cli/setters.h"
#include "os/host.h"

FLAG_SETTER(scontrol, all)
FLAG_SETTER(scontrol, one_line)
TEXT_SETTER(scontrol, clusters)
SETTER(scontrol, hide, request->all = false)
SETTER(scontrol, details, request->view.details = true)

static void scontrol_done(struct scontrol *scontrol)
{
    client_done(&scontrol->client);
    view_done(&scontrol->view);
    free(scontrol->clusters);
}

static int ping(struct scontrol *scontrol, char *const *args)
{
    AUTO_FREE char *host = host_short_name();
    AUTO(cluster_status) outline = {0};
    AUTO(error) err = {0};
    bool up = clusters_load_outline(&scontrol->client, &outline, &err) == 0;

    (void)args;
    printf("Slurmctld(primary) at %s is %s\n", outline.controller_host ?: host, up ? "UP" : "DOWN");
    return up ? 0 : say_error("%s", err.text);
}

static int version(struct scontrol *scontrol, char *const *args)
{
    (void)scontrol, (void)args;
    puts("slurm " SLURM_VERSION);
    return 0;
}

static int quit(struct scontrol *scontrol, char *const *args)
{
    (void)args;
    scontrol->quitting = true;
    return 0;
}

// clang-format off
static const struct word words[] = {
    {"create",      scontrol_create,      1, SIZE_MAX},
    {"delete",      scontrol_delete,      1, 2},
    {"exit",        quit,                 0, 0},
    {"hold",        scontrol_hold,        1, SIZE_MAX},
    {"holdu",       scontrol_uhold,       1, SIZE_MAX},
    {"ping",        ping,                 0, 0},
    {"quit",        quit,                 0, 0},
    {"reconfigure", scontrol_reconfigure, 0, 0},
    {"release",     scontrol_release,     1, SIZE_MAX},
    {"requeue",     scontrol_requeue,     1, SIZE_MAX},
    {"requeuehold", scontrol_requeuehold, 1, SIZE_MAX},
    {"resume",      scontrol_resume,      1, SIZE_MAX},
    {"show",        scontrol_show,        1, SIZE_MAX},
    {"suspend",     scontrol_suspend,     1, SIZE_MAX},
    {"uhold",       scontrol_uhold,       1, SIZE_MAX},
    {"update",      scontrol_update,      0, SIZE_MAX},
    {"version",     version,              0, 0},
    {"wait_job",    scontrol_wait_job,    1, 1},
    {"write",       scontrol_write,       1, 3},

    {"abort"}, {"all"}, {"cancel_reboot"}, {"cluster"}, {"completing"},
    {"details"}, {"errnumstr"}, {"fsdampeningfactor"}, {"getaddrs"}, {"gethost"}, {"help"},
    {"hide"}, {"listjobs"}, {"listpids"}, {"liststeps"}, {"notify"}, {"oneliner"}, {"pidinfo"},
    {"power"}, {"quiet"}, {"reboot"}, {"schedloglevel"}, {"setdebug"}, {"setdebugflags"}, {"shutdown"},
    {"takeover"}, {"token"}, {"top"}, {"verbose"},
    {0},
};

static const struct option_row rows[] = {
    {"all",      'a', NULL, set_all,      "include hidden partitions", "SCONTROL_ALL"},
    {"clusters", 'M', "NAME", set_clusters, "this cluster's name", "SLURM_CLUSTERS"},
    {"details",  'd', NULL, set_details,  "show which CPUs and GPUs are in use"},
    {"hide",     0,   NULL, set_hide,     "undo --all"},
    {"oneliner", 'o', NULL, set_one_line, "give each record one line"},

    {"federation", 0,   NULL, options_no_effect},
    {"future",     'F', NULL, options_no_effect},
    {"local",      0,   NULL, options_no_effect},
    {"sibling",    0,   NULL, options_no_effect},
    {"verbose",    'v', NULL, options_no_effect},

    {"json", 0, "[PARSER]"},
    {"quiet", 'Q'},
    {"uid", 'u', "USER"},
    {"yaml", 0, "[PARSER]"},
    {0},
};
// clang-format on

static const struct command_line command_line = {
    .usage = "scontrol [OPTION]... [COMMAND]",
    .summary =
        "Show and control jobs and nodes. With no COMMAND, read one from each line of\n"
        "standard input. The commands are:\n\n"
        "  show job [ID]                 everything about a job\n"
        "  show step [ID[.STEP]]         the steps that run\n"
        "  show node [NAMES]             a node, its GPUs and its fence\n"
        "  show partition [NAME]         a partition\n"
        "  show hostnames [NAMES]        a list of nodes, one to a line\n"
        "  show hostlist NAMES           the reverse; hostlistsorted sorts them first\n"
        "  show config                   the settings in force\n"
        "  reconfigure                   read slurm.conf and gres.conf again\n"
        "  update NodeName=NAMES KEY=... set State, Reason, Features, Weight or Gres;\n"
        "                                with Gpu=INDEX, the State of one GPU\n"
        "  delete NodeName=NAMES         remove nodes that no file names\n"
        "  create reservation KEY=...    set nodes aside: StartTime, Duration, Nodes, Users\n"
        "  show reservation [NAME]       likewise update and delete ReservationName=NAME\n"
        "  update job IDS KEY=...        set TimeLimit, Dependency, Partition, Gres, ...\n"
        "  hold IDS                      keep jobs from starting\n"
        "  uhold IDS                     the same, but their owners can release them\n"
        "  release IDS                   let them start\n"
        "  requeue IDS                   stop batch jobs, and run them again\n"
        "  requeuehold IDS               the same, but hold them\n"
        "  suspend IDS                   stop their processes\n"
        "  resume IDS                    let those go on\n"
        "  write batch_script ID [FILE]  save a job's script; - prints it\n"
        "  wait_job ID                   wait until it runs\n"
        "  ping                          say whether the controller is up\n"
        "  version                       show the version",
    .examples = "  scontrol -d show job 12\n"
                "  scontrol hold 12,13\n"
                "  scontrol update job 12 TimeLimit-=30\n"
                "  scontrol update NodeName=gpu1 Gpu=3 State=DRAIN Reason='runs hot'\n",
    .rows = rows,
};

static int run(struct scontrol *scontrol, const struct strv *operands)
{
    const char *text = operands->items[0];
    const struct word *word = word_find(words, text);

    if (!word) {
        AUTO_FREE char *suggestion = word_suggest(words, text);

        return scontrol_fail("invalid keyword: %s%s", text, suggestion);
    }
    if (!word->run)
        return say_error("'%s' is not supported by this version of Berth", word->name);
    if (operands->count - 1 < word->min_args)
        return scontrol_fail("too few arguments for keyword:%s", text);
    if (operands->count - 1 > word->max_args)
        return scontrol_fail("too many arguments for keyword:%s", text);
    return word->run(scontrol, operands->items + 1);
}

/* A controller that is away is left for the command to report, in its own words. */
static int check_cluster(struct scontrol *scontrol, struct error *err)
{
    AUTO(cluster_status) outline = {0};

    if (!scontrol->clusters || clusters_load_outline(&scontrol->client, &outline, err) < 0)
        return 0;
    return clusters_check(scontrol->clusters, outline.name, err);
}

static int run_line(struct scontrol *scontrol, const char *line)
{
    AUTO(strv) operands = {0};
    AUTO(error) err = {0};
    struct view fresh = view_open();

    fresh.details = scontrol->view.details;
    view_done(&scontrol->view);
    scontrol->view = fresh;
    client_done(&scontrol->client); /* the controller may have been restarted since the last line */
    scontrol->client = client_open(NULL);
    if (line_split(line, &operands, &err) < 0)
        return say_error("%s", err.text);
    return operands.count ? run(scontrol, &operands) : 0;
}

static int run_input(struct scontrol *scontrol)
{
    AUTO_FREE char *line = NULL;
    size_t capacity = 0;
    int status = 0;

    while (!scontrol->quitting) {
        if (isatty(STDIN_FILENO))
            fputs("scontrol: ", stdout);
        fflush(stdout);
        if (getline(&line, &capacity, stdin) < 0)
            break;
        status |= run_line(scontrol, line);
    }
    return status;
}

int scontrol_main(int argc, char **argv)
{
    AUTO(scontrol) scontrol = {client_open(NULL), view_open()};
    AUTO(strv) operands = {0};
    AUTO(error) err = {0};

    if (options_from_environment(&command_line, &scontrol, &err) < 0 ||
        options_parse(&command_line, argc, argv, &scontrol, &operands, &err) < 0 ||
        check_cluster(&scontrol, &err) < 0) {
        options_complain(&err);
        return 1;
    }
    return operands.count ? run(&scontrol, &operands) : run_input(&scontrol);
}
