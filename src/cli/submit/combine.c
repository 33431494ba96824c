#include "cli/submit/combine.h"

#include <inttypes.h>

#include "base/str.h"
#include "cli/node_list.h"
#include "cli/say.h"
#include "cli/submit/ask.h"
#include "model/hostlist.h"
#include "model/mail.h"
#include "model/shape.h"

static int check_tasks_per_gpu(const struct demand *demand, struct error *err)
{
    const char *rival = demand->gpus_per_task     ? "--gpus-per-task"
                        : demand->gpus_per_socket ? "--gpus-per-socket"
                        : demand->ntasks_per_node ? "--ntasks-per-node"
                                                  : NULL;

    if (!demand->ntasks_per_gpu || !rival)
        return 0;
    return error_set(err, OPTIONS_CLASH,
                     "%s is mutually exclusive with --ntasks-per-gpu and SLURM_NTASKS_PER_GPU\n"
                     "Keep one of them.",
                     rival);
}

/* A malformed request is the controller's to refuse. */
static int check_amounts_per_gpu(const struct demand *demand, struct error *err)
{
    int64_t amount = demand->cpus_per_gpu ?: demand->mem_per_gpu_mib;
    const char *what = demand->cpus_per_gpu ? "cpus" : "mem";
    struct totals totals = shape_totals(demand);

    if (!amount || !totals.nodes || totals.gpus || demand->exclusive == EXCLUSIVE_NODE)
        return 0;
    return error_set(err, OPTION_MISUSED,
                     "Requested %s_per_tres=gres/gpu:%" PRId64
                     " but did not request any GPU.\n" INVALID_GRES
                     "Add --gpus, or leave out --%s-per-gpu.",
                     what, amount, what);
}

static int check_relative(const struct job_options *options, struct error *err)
{
    const struct demand *demand = &options->spec.demand;

    if (demand->relative && !options->job_id)
        return error_set(err, OPTION_MISUSED,
                         "--relative option invalid for job allocation request\n"
                         "It counts the nodes of the job that srun runs in.");
    if (demand->relative && (demand->nodelist || demand->exclude))
        return error_set(err, OPTION_MISUSED,
                         "-r,--relative not allowed with -w,--nodelist or -x,--exclude.\n"
                         "Keep one of them.");
    return 0;
}

/* SLURM_HOSTFILE names a node for each task, as a job with such a list does for its steps. */
static int find_arbitrary_list(struct job_options *options, struct error *err)
{
    struct demand *demand = &options->spec.demand;
    const char *path = getenv("SLURM_HOSTFILE");

    if (path && !demand->nodelist) {
        demand->distribution = DISTRIBUTION_ARBITRARY;
        if (ask_nodefile(options, path, err) < 0)
            return error_hint(err, "It was given by the environment variable SLURM_HOSTFILE.");
    }
    if (demand->distribution != DISTRIBUTION_ARBITRARY || demand->nodelist)
        return 0;
    if (options->job_id && (demand->nodes || demand->ntasks_per_node)) {
        demand->distribution = DISTRIBUTION_BLOCK; /* the step has a layout of its own */
        return 0;
    }
    if (options->job_id)
        demand->nodelist = str_copy(getenv("SLURM_ARBITRARY_NODELIST"));
    if (!demand->nodelist)
        return error_set(err, OPTION_MISUSED,
                         "With Arbitrary distribution you need to specify a nodelist or hostfile "
                         "with the -w option");
    return 0;
}

/* Fewer tasks than such a list has names take the first of them. */
static void trim_arbitrary_list(struct demand *demand)
{
    AUTO(strv) names = {0};

    if (demand->distribution != DISTRIBUTION_ARBITRARY || !demand->ntasks ||
        hostlist_expand(&names, demand->nodelist, NULL) < 0)
        return;
    for (; names.count > (size_t)demand->ntasks; names.count--)
        free(TAKE(names.items[names.count - 1]));
    str_move(&demand->nodelist, hostlist_compress(&names));
}

/* Takes the files and repeats out of a list of nodes. A plain one is the controller's to judge. */
static int spell_out(char **list, struct error *err)
{
    AUTO(strv) names = {0};

    if (!*list || !strpbrk(*list, "/*"))
        return 0;
    if (node_list_parse(&names, *list, err) < 0)
        return error_set(err, OPTION_MISUSED, "%s", err->text);
    str_move(list, hostlist_compress(&names));
    return 0;
}

/* SLURM_NTASKS gives way to whatever implies a number of tasks. In a job, its nodes do. */
static void inherit_tasks(struct job_options *options)
{
    struct demand *demand = &options->spec.demand;
    bool chooses_nodes = demand->nodes || demand->nodelist || demand->exclude || demand->relative;

    if (!demand_counts_tasks(demand) && !(options->job_id && chooses_nodes))
        demand->ntasks = options->inherited_ntasks;
}

/* Sockets, cores and threads together ask for a task on each thread. */
static void count_threads_as_tasks(struct demand *demand)
{
    int64_t tasks;

    if (!demand_counts_tasks(demand) &&
        !__builtin_mul_overflow(demand->sockets_per_node * demand->cores_per_socket,
                                demand->threads_per_core, &tasks))
        demand->ntasks_per_node = tasks;
}

/* No node is left without a task. */
static void settle_nodes(struct job_options *options)
{
    struct demand *demand = &options->spec.demand;

    if (options->use_min_nodes)
        demand->max_nodes = 0;
    if (!demand->ntasks)
        return;
    if (demand->nodes > demand->ntasks && !options->quiet)
        say("warning: can't run %" PRId64 " processes on %" PRId64
            " nodes, setting nnodes to %" PRId64,
            demand->ntasks, demand->nodes, demand->ntasks);
    demand->nodes = MIN(demand->nodes, demand->ntasks);
    demand->max_nodes = MIN(demand->max_nodes, demand->ntasks);
}

/* For srun, the numbers of tasks and nodes win over a limit that would leave no room for them. */
static void settle_tasks_per_node(struct job_options *options)
{
    struct demand *demand = &options->spec.demand;
    int64_t nodes = demand->max_nodes ?: demand->nodes, room = nodes * demand->ntasks_per_node;

    if (!room || room >= demand->ntasks)
        return;
    if (!options->quiet)
        say("warning: can't honor --ntasks-per-node set to %" PRId64
            " which doesn't match the requested tasks %" PRId64
            " with the number of requested nodes %" PRId64 ". Ignoring --ntasks-per-node.",
            demand->ntasks_per_node, demand->ntasks, nodes);
    demand->ntasks_per_node = 0;
}

/* Scripts are passed around with a placeholder for the address, which is no reason to refuse. */
static void warn_of_bad_address(const struct mail *mail)
{
    if (mail->user && bitmap_count(&mail->events) && !mail_recipients_are_plain(mail->user))
        say("warning: no mail will be sent: --mail-user=%s is not a user name or an address",
            mail->user);
}

int combine_options(struct job_options *options, unsigned command, struct error *err)
{
    struct demand *demand = &options->spec.demand;

    if (options->quiet && options->verbose)
        return error_set(err, OPTION_MISUSED, "don't specify both --verbose (-v) and --quiet (-Q)");
    if (check_tasks_per_gpu(demand, err) < 0 || check_relative(options, err) < 0 ||
        find_arbitrary_list(options, err) < 0 || spell_out(&demand->nodelist, err) < 0 ||
        spell_out(&demand->exclude, err) < 0)
        return -1;
    trim_arbitrary_list(demand);
    inherit_tasks(options);
    if (!options->hint)
        count_threads_as_tasks(demand);
    settle_nodes(options);
    if (command == FOR_SRUN)
        settle_tasks_per_node(options);
    warn_of_bad_address(&options->spec.mail);
    if (!options->job_id)
        return check_amounts_per_gpu(demand, err);

    /* For a step, --exclusive means only that it takes no more than it needs. */
    options->exact |= TAKE(demand->exclusive) != EXCLUSIVE_NO;
    return 0;
}
