/* `scontrol show`: finds the entity. */
#include <stdio.h>
#include <string.h>

#include "base/str.h"
#include "cli/say.h"
#include "cli/scontrol/words.h"
#include "model/hostlist.h"
#include "os/file.h"

static int show_hostnames(struct scontrol *scontrol, char *const *args)
{
    const char *list = args[0] ?: getenv("SLURM_JOB_NODELIST");
    AUTO(strv) names = {0};
    AUTO(error) err = {0};

    (void)scontrol;
    if (!list) {
        say_error("host list is empty");
        return 0; /* as in Slurm */
    }
    if (hostlist_expand(&names, list, &err) < 0)
        return say_error("%s", err.text);
    vec_each (name, &names)
        puts(*name);
    return 0;
}

/* `source` is a list, or the absolute path of a file that holds one. */
static int read_hostlist(struct strv *names, const char *source, struct error *err)
{
    if (*source != '/')
        return hostlist_expand(names, source, err);

    AUTO_FREE char *text = file_read(source, err);
    AUTO(strv) lines = {0};
    if (!text)
        return -1;
    strv_split(&lines, text, "\r\n");

    AUTO_FREE char *list = strv_join(&lines, ",");
    return hostlist_expand(names, list, err);
}

static int print_hostlist(const char *source, bool sorted)
{
    AUTO(strv) names = {0};
    AUTO(error) err = {0};

    if (!source)
        return scontrol_fail("invalid encode argument\nGive a list of names, or a file's path.");
    if (read_hostlist(&names, source, &err) < 0)
        return say_error("%s", err.text);
    if (sorted)
        hostlist_sort(&names);

    AUTO_FREE char *list = hostlist_compress(&names);
    puts(list);
    return 0;
}

static int show_hostlist(struct scontrol *scontrol, char *const *args)
{
    (void)scontrol;
    return print_hostlist(args[0], false);
}

static int show_sorted_hostlist(struct scontrol *scontrol, char *const *args)
{
    (void)scontrol;
    return print_hostlist(args[0], true);
}

// clang-format off
static const struct word entities[] = {
    {"config",         scontrol_show_config},
    {"hostlist",       show_hostlist},
    {"hostlistsorted", show_sorted_hostlist},
    {"hostnames",      show_hostnames},
    {"job",            scontrol_show_jobs},
    {"jobid",          scontrol_show_jobs},
    {"jobs",           scontrol_show_jobs},
    {"nodes",          scontrol_show_nodes},
    {"partition",      scontrol_show_partitions},
    {"partitionname",  scontrol_show_partitions},
    {"partitions",     scontrol_show_partitions},
    {"reservation",    scontrol_show_reservations},
    {"reservationname", scontrol_show_reservations},
    {"reservations",   scontrol_show_reservations},
    {"steps",          scontrol_show_steps},

    {"aliases"}, {"assoc_mgr"}, {"bbstat"}, {"burstbuffer"}, {"daemons"}, {"dwstat"},
    {"federation"}, {"frontend"}, {"licenses"}, {"powercapping"},
    {"slurmd"}, {"topology"},
    {0},
};
// clang-format on

/* Takes "ENTITY [ID]" or "ENTITY=ID". */
int scontrol_show(struct scontrol *scontrol, char *const *args)
{
    AUTO_FREE char *copy = str_copy(args[0]);
    char *id = copy;
    const struct word *entity = word_find(entities, strsep(&id, "="));

    if (!entity) {
        AUTO_FREE char *suggestion = word_suggest(entities, copy);

        return scontrol_fail("invalid entity:%s for keyword:show %s", args[0], suggestion);
    }
    if (!entity->run)
        return say_error("'show %s' is not supported by this version of Berth", entity->name);
    if (args[1] && (id || args[2]))
        return scontrol_fail("too many arguments for keyword:show");
    return entity->run(scontrol, (char *[]){id ?: args[1], NULL});
}
