#include "cli/sbatch/pbs.h"

#include "base/str.h"
#include "cli/setters.h"

static int give(struct job_options *options, const char *option, const char *value,
                struct error *err)
{
    static const struct command_line sbatch = {
        .rows = job_option_rows, .member = FOR_SBATCH, .note = job_options_note};

    return options_apply(&sbatch, option, value, options, err);
}

static int refuse(const char *option, const char *value, struct error *err)
{
    return error_set(err, ENOTSUP, "#PBS %s %s is not supported by this version of Berth", option,
                     value);
}

/* What may stand in -l's list, or after a count of nodes with colons between. */
static const struct {
    const char *name;
    const char *option;
} resources[] = {
    {"file", "tmp"},
    {"gpus", "gpus-per-node"},
    {"mem", "mem"},
    {"mpiprocs", "ntasks-per-node"},
    {"naccelerators", "gpus-per-node"},
    {"ncpus", "mincpus"},
    {"ngpus", "gpus-per-node"},
    {"nice", "nice"},
    {"nodes", "nodes"},
    {"pmem", "mem-per-cpu"},
    {"ppn", "ntasks-per-node"},
    {"proc", "constraint"},
    {"procs", "ntasks"},
    {"select", "nodes"},
    {"walltime", "time"},
};

static int apply_resource(struct job_options *options, const char *item, struct error *err)
{
    for (size_t i = 0; i < COUNT_OF(resources); i++) {
        const char *rest = str_after(item, resources[i].name);

        if (rest && *rest == '=')
            return give(options, resources[i].option, rest + 1, err);
    }
    return refuse("-l", item, err);
}

/* A chunk's CPUs are shared out among its processes. */
static void share_out_cpus(struct demand *demand)
{
    if (demand->ntasks_per_node && demand->min_cpus > demand->ntasks_per_node &&
        demand->min_cpus % demand->ntasks_per_node == 0)
        demand->cpus_per_task = demand->min_cpus / demand->ntasks_per_node;
}

static int set_resources(void *target, const char *value, struct error *err)
{
    struct job_options *options = target;
    AUTO(strv) items = {0}, parts = {0};

    strv_split(&items, value, ",");
    vec_each (item, &items)
        strv_split(&parts, *item, str_after(*item, "walltime=") ? "" : ":");
    vec_each (part, &parts)
        if (apply_resource(options, *part, err) < 0)
            return -1;
    share_out_cpus(&options->spec.demand);
    return 0;
}

static int set_mail_events(void *target, const char *value, struct error *err)
{
    for (const char *c = value; *c; c++) {
        const char *type = *c == 'a' ? "FAIL" : *c == 'b' ? "BEGIN" : *c == 'e' ? "END" : "NONE";

        if (!strchr("aben", *c))
            return refuse("-m", value, err);
        if (give(target, "mail-type", type, err) < 0)
            return -1;
    }
    return 0;
}

/* Errors go to the output's file unless they are given one. */
static int set_join(void *target, const char *value, struct error *err)
{
    struct job_options *options = target;

    if (!str_equal(value, "oe") && !str_equal(value, "eo"))
        return refuse("-j", value, err);
    free(TAKE(options->spec.stderr_pattern));
    return 0;
}

static int set_attribute(void *target, const char *value, struct error *err)
{
    const char *dependency = str_after(value, "depend=");

    return dependency ? give(target, "dependency", dependency, err) : refuse("-W", value, err);
}

static int set_variables(void *target, const char *value, struct error *err)
{
    AUTO_FREE char *list = str_format("ALL,%s", value);

    return give(target, "export", list, err);
}

#define SAME(name, option) CHECKED_SETTER(job_options, name, give(request, option, value, err))

SAME(account, "account")
SAME(array, "array")
SAME(begin, "begin")
SAME(chdir, "chdir")
SAME(error, "error")
SAME(hold, "hold")
SAME(mail_user, "mail-user")
SAME(name, "job-name")
SAME(nice, "nice")
SAME(output, "output")
SAME(queue, "partition")
CHECKED_SETTER(job_options, rerun,
               give(request, *value == 'n' ? "no-requeue" : "requeue", NULL, err))

// clang-format off
static const struct option_row rows[] = {
    {"", 'A', "ACCOUNT", set_account},
    {"", 'J', "INDEXES", set_array},
    {"", 'M', "ADDRESS", set_mail_user},
    {"", 'N', "NAME", set_name},
    {"", 'W', "ATTRIBUTE", set_attribute},
    {"", 'a', "TIME", set_begin},
    {"", 'd', "DIR", set_chdir},
    {"", 'e', "FILE", set_error},
    {"", 'h', NULL, set_hold},
    {"", 'j', "oe", set_join},
    {"", 'l', "RESOURCES", set_resources},
    {"", 'm', "EVENTS", set_mail_events},
    {"", 'o', "FILE", set_output},
    {"", 'p', "NUMBER", set_nice},
    {"", 'q', "QUEUE", set_queue},
    {"", 'r', "y|n", set_rerun},
    {"", 't', "INDEXES", set_array},
    {"", 'v', "VARIABLES", set_variables},

    {"", 'S', "SHELL", options_no_effect, "the script's first line chooses"},
    {"", 'V', NULL, options_no_effect, "the environment is passed on by default"},
    {"", 'k', "STREAMS", options_no_effect, "output is always written in place"},
    {0},
};
// clang-format on

int pbs_apply(const struct strv *words, struct job_options *options, struct error *err)
{
    static const struct command_line qsub = {.rows = rows, .in_file = true};
    AUTO(strv) operands = {0};

    if (options_parse(&qsub, (int)words->count, words->items, options, &operands, err) < 0)
        return -1;
    return operands.count ? error_set(err, ERANGE, "'%s' is not an option", operands.items[0]) : 0;
}
