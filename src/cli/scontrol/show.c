/* `scontrol show`: finds the entity. */
#include <stdio.h>
#include <string.h>

#include "base/str.h"
#include "cli/output/hosts.h"
#include "cli/say.h"
#include "cli/scontrol/words.h"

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
    if (hosts_split(&names, list, &err) < 0)
        return say_error("%s", err.text);
    vec_each (name, &names)
        puts(*name);
    return 0;
}

// clang-format off
static const struct word entities[] = {
    {"hostnames",     show_hostnames},
    {"job",           scontrol_show_jobs},
    {"jobid",         scontrol_show_jobs},
    {"jobs",          scontrol_show_jobs},
    {"nodes",         scontrol_show_nodes},
    {"partition",     scontrol_show_partitions},
    {"partitionname", scontrol_show_partitions},
    {"partitions",    scontrol_show_partitions},

    {"aliases"}, {"assoc_mgr"}, {"bbstat"}, {"burstbuffer"}, {"config"}, {"daemons"}, {"dwstat"},
    {"federation"}, {"frontend"}, {"hostlist"}, {"hostlistsorted"}, {"licenses"}, {"powercapping"},
    {"reservations"}, {"slurmd"}, {"steps"}, {"topology"},
    {0},
};
// clang-format on

/* Takes "ENTITY [ID]" or "ENTITY=ID". */
int scontrol_show(struct scontrol *scontrol, char *const *args)
{
    AUTO_FREE char *copy = str_copy(args[0]);
    char *id = copy;
    const struct word *entity = word_find(entities, strsep(&id, "="));

    if (!entity)
        return scontrol_fail("invalid entity:%s for keyword:show ", args[0]);
    if (!entity->run)
        return say_error("'show %s' is not supported by this version of Berth", entity->name);
    if (args[1] && (id || args[2]))
        return scontrol_fail("too many arguments for keyword:show");
    return entity->run(scontrol, (char *[]){id ?: args[1], NULL});
}
