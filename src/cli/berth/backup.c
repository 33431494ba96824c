/* `berth backup` and `berth restore`, which become berth-backup since that needs SQLite. */
#include <errno.h>
#include <unistd.h>

#include "cli/berth/place.h"
#include "cli/berth/subcommands.h"
#include "cli/berth/up_options.h"
#include "cli/say.h"
#include "os/spawn.h"

static const struct option_row rows[] = {DIR_OPTION, {0}};

static const struct command_line backup_line = {
    .usage = "berth backup [OPTION]... FILE",
    .summary = "Save the queue, the history, the accounts, the hosts' keys and the configuration\n"
               "in FILE, which only you can read. The cluster goes on meanwhile.",
    .examples = "  sudo berth backup /backups/berth-$(date +%F)\n",
    .rows = rows,
    .is_berth = true,
};

static const struct command_line restore_line = {
    .usage = "berth restore [OPTION]... FILE",
    .summary = "Check a backup, and put it in the place of the state, which is kept. Jobs that\n"
               "were waiting are held, and those that started after the backup are killed.",
    .examples = "  sudo berth down && sudo berth restore FILE && sudo berth up --detach\n",
    .rows = rows,
    .is_berth = true,
};

static int become_helper(const struct place *place, const char *verb, struct error *err)
{
    const struct layout *layout = &place->layout;
    AUTO(up_options) options = {0};

    if (!place->operand || !*place->operand)
        return error_set(err, EINVAL, "`berth %s` needs a FILE; see its --help", verb);
    if (access(layout->state_dir, X_OK) < 0 && errno == EACCES)
        return error_set(err, EACCES,
                         "%s is closed to you\nOnly root or whoever started the "
                         "cluster can do that, and only on the controller's host.",
                         layout->state_dir);
    up_options_load(layout, &options, NULL);

    const char *arguments[] = {verb, place->operand, layout->default_conf ? "" : layout->run_dir,
                               options.conf ?: "", NULL};
    return spawn_become_own("berth-backup", arguments, err);
}

static int run(const struct command_line *line, int argc, char **argv)
{
    AUTO(place) place = {.takes_operand = true};
    AUTO(error) err = {0};

    if (!place_parse(line, argc, argv, &place, true))
        return 1;
    become_helper(&place, argv[0], &err);
    return say_error("%s", err.text);
}

int berth_backup_main(int argc, char **argv)
{
    return run(&backup_line, argc, argv);
}

int berth_restore_main(int argc, char **argv)
{
    return run(&restore_line, argc, argv);
}
