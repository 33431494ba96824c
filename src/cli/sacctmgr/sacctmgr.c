/* sacctmgr: finds the verb. */
#include <stdio.h>
#include <unistd.h>

#include "base/version.h"
#include "cli/clusters.h"
#include "cli/commands.h"
#include "cli/line.h"
#include "cli/options.h"
#include "cli/sacctmgr/verbs.h"
#include "cli/say.h"

REPORT_STYLE_SETTERS(sacctmgr)
FLAG_SETTER(sacctmgr, immediate)
FLAG_SETTER(sacctmgr, quiet)
FLAG_SETTER(sacctmgr, read_only)
FLAG_SETTER(sacctmgr, with_associations)

static void sacctmgr_done(struct sacctmgr *sacctmgr)
{
    client_done(&sacctmgr->client);
    cluster_status_done(&sacctmgr->outline);
}

int sacctmgr_load_book(struct sacctmgr *sacctmgr, struct holding *holding, struct error *err)
{
    if (!sacctmgr->outline.name &&
        clusters_load_outline(&sacctmgr->client, &sacctmgr->outline, err) < 0)
        return -1;
    holding->cluster = sacctmgr->outline.name;
    holding->controller_host = sacctmgr->outline.controller_host;
    return client_call(&sacctmgr->client, MSG_GET_BOOK, NULL, MSG_BOOK, &holding->book, err);
}

static int version(struct sacctmgr *sacctmgr, char *const *args)
{
    (void)sacctmgr, (void)args;
    puts("slurm " SLURM_VERSION);
    return 0;
}

static int quit(struct sacctmgr *sacctmgr, char *const *args)
{
    (void)args;
    sacctmgr->quitting = true;
    return 0;
}

// clang-format off
static const struct verb {
    const char *name;
    size_t shortest;
    verb_fn *run; /* NULL: refused by name, as not supported */
    bool writes;
} verbs[] = {
    {"add",     2, sacctmgr_add,    true},
    {"create",  2, sacctmgr_add,    true},
    {"delete",  2, sacctmgr_delete, true},
    {"dump",    2, sacctmgr_dump},
    {"exit",    1, quit},
    {"list",    2, sacctmgr_show},
    {"load",    2, sacctmgr_load,   true},
    {"modify",  1, sacctmgr_modify, true},
    {"quit",    4, quit},
    {"remove",  3, sacctmgr_delete, true},
    {"show",    3, sacctmgr_show},
    {"update",  1, sacctmgr_modify, true},
    {"version", 4, version},
    {"archive", 2}, {"clear", 3}, {"ping", 2}, {"reconfigure", 3}, {"rollup", 2}, {"shutdown", 4},
};

static const struct option_row rows[] = {
    {"associations", 's', NULL, set_with_associations, "show each association of an account or user"},
    {"immediate",    'i', NULL, set_immediate,         "commit changes without asking"},
    REPORT_STYLE_OPTIONS,
    {"quiet",        'Q', NULL, set_quiet,             "with -i, do not say what was changed"},
    {"readonly",     'r', NULL, set_read_only,         "refuse to change anything"},
    {"verbose",      'v', NULL, options_no_effect},
    {"json", 0, "[PARSER]"},
    {"yaml", 0, "[PARSER]"},
    {0},
};
// clang-format on

static const struct command_line command_line = {
    .usage = "sacctmgr [OPTION]... [COMMAND]",
    .summary = "Show and change accounts, users, QOS and their limits. With no COMMAND, read one\n"
               "from each line of standard input. The commands are:\n\n"
               "  add account|user|qos NAMES [KEY=VALUE]...\n"
               "  modify account|user|qos|cluster [NAMES] [where KEY=...] set KEY=VALUE...\n"
               "  delete account|user|qos [NAMES] [where KEY=...]\n"
               "  show account|user|qos|association|cluster|tres [NAMES] [where KEY=...]\n"
               "       [format=COLUMN[%WIDTH],...] [withassoc] [tree]\n"
               "  dump [CLUSTER] [File=PATH]\n"
               "  load PATH [clean] [Cluster=NAME]\n\n"
               "A value of -1 clears a limit, and QOS+= and QOS-= change a list.",
    .examples = "  sacctmgr -i add account vision GrpTRES=gres/gpu=8\n"
                "  sacctmgr -i add user ada account=vision\n"
                "  sacctmgr -i modify qos normal set MaxTRESPerUser=gres/gpu=4\n"
                "  sacctmgr show assoc tree format=account,user,grptres%20\n",
    .rows = rows,
};

static int run(struct sacctmgr *sacctmgr, const struct strv *words)
{
    struct term word = {words->items[0]};

    for (const struct verb *verb = verbs; verb < verbs + COUNT_OF(verbs); verb++) {
        if (!term_is(&word, verb->name, verb->shortest))
            continue;
        if (!verb->run)
            return say_error("'%s' is not supported by this version of Berth", verb->name);
        if (verb->writes && sacctmgr->read_only)
            return say_error("'%s' cannot be used with --readonly", verb->name);
        return verb->run(sacctmgr, words->items + 1);
    }
    return say_error("invalid keyword: %s", word.key);
}

static int run_input(struct sacctmgr *sacctmgr)
{
    AUTO_FREE char *line = NULL;
    size_t capacity = 0;
    int status = 0;

    while (!sacctmgr->quitting) {
        AUTO(strv) words = {0};
        AUTO(error) err = {0};

        if (isatty(STDIN_FILENO))
            fputs("sacctmgr: ", stdout);
        fflush(stdout);
        if (getline(&line, &capacity, stdin) < 0)
            break;
        if (line_split(line, &words, &err) < 0)
            status = say_error("%s", err.text);
        else if (words.count)
            status |= run(sacctmgr, &words);
    }
    return status;
}

int sacctmgr_main(int argc, char **argv)
{
    AUTO(sacctmgr) sacctmgr = {client_open(NULL)};
    AUTO(strv) words = {0};
    AUTO(error) err = {0};

    if (options_parse(&command_line, argc, argv, &sacctmgr, &words, &err) < 0) {
        options_complain(&err);
        return 1;
    }
    return words.count ? run(&sacctmgr, &words) : run_input(&sacctmgr);
}
