#include "cli/submit/job_options.h"

#include <errno.h>
#include <inttypes.h>
#include <stdio.h>
#include <string.h>

#include "base/str.h"
#include "cli/say.h"
#include "cli/setters.h"
#include "model/gres.h"
#include "model/units.h"
#include "os/file.h"
#include "os/host.h"

/* Slurm exits with 1 for these failures, and with 255 for the rest of a command line's. */
enum {
    BAD_NUMBER = EDOM,
    CONFLICT = EEXIST,
};

#define SPEC_TEXT_SETTER(name, member) \
    SETTER(job_options, name, str_set(&request->spec.member, value))
#define COUNT_SETTER(name, member, option) \
    CHECKED_SETTER(job_options, name, parse_count(option, value, &request->member, err))

static int parse_count(const char *option, const char *value, int64_t *count, struct error *err)
{
    if (!str_to_int(value, 1, INT32_MAX, count))
        return error_set(err, BAD_NUMBER,
                         "Invalid numeric value \"%s\" for %s.\nGive a whole number from 1 to %d.",
                         value, option, INT32_MAX);
    return 0;
}

FLAG_SETTER(job_options, exact)
FLAG_SETTER(job_options, hold)
FLAG_SETTER(job_options, ignore_pbs)
FLAG_SETTER(job_options, label)
FLAG_SETTER(job_options, overlap)
FLAG_SETTER(job_options, parsable)
FLAG_SETTER(job_options, quiet)
FLAG_SETTER(job_options, quit_on_interrupt)
FLAG_SETTER(job_options, unbuffered)
FLAG_SETTER(job_options, wait)
TEXT_SETTER(job_options, wrap)

SETTER(job_options, no_requeue, request->spec.no_requeue = true)
SETTER(job_options, oversubscribe, request->spec.demand.oversubscribe = true)
SETTER(job_options, requeue, (request->spec.no_requeue = false, request->spec.requeue = true))

SPEC_TEXT_SETTER(chdir, work_dir)
SPEC_TEXT_SETTER(comment, comment)
SPEC_TEXT_SETTER(error, stderr_pattern)
SPEC_TEXT_SETTER(gpus, demand.gpus)
SPEC_TEXT_SETTER(gpus_per_node, demand.gpus_per_node)
SPEC_TEXT_SETTER(input, stdin_pattern)
SPEC_TEXT_SETTER(job_name, name)
SPEC_TEXT_SETTER(output, stdout_pattern)
SPEC_TEXT_SETTER(partition, partition)

/* An empty one takes back a directive's or a variable's. */
SETTER(job_options, constraint, str_set(&request->spec.demand.constraint, *value ? value : NULL))

COUNT_SETTER(inherited_ntasks, inherited_ntasks, "--ntasks")
COUNT_SETTER(job_id, job_id, "--jobid")
COUNT_SETTER(ntasks, spec.demand.ntasks, "--ntasks")
COUNT_SETTER(ntasks_per_node, spec.demand.ntasks_per_node, "--ntasks-per-node")

static void note_rival(struct rivals *rivals, const char *option)
{
    if (!rivals->first)
        rivals->first = option;
    else if (!str_equal(rivals->first, option))
        rivals->other = option;
}

/* Replaces whatever was asked for CPUs. */
static int choose_cpus(struct job_options *options, int64_t *slot, const char *option,
                       const char *value, struct error *err)
{
    options->spec.demand.cpus_per_task = options->spec.demand.cpus_per_gpu = 0;
    note_rival(&options->cpu_options, option);
    return parse_count(option, value, slot, err);
}

static int parse_size(const char *option, const char *value, int64_t *mib, struct error *err)
{
    if (!units_parse_mib(value, mib))
        return error_set(err, ERANGE,
                         "Invalid %s specification\n'%s' should be a whole number of megabytes, or "
                         "one with K, M, G or T after it, as in 16G.",
                         option, value);
    return 0;
}

/* Replaces whatever was asked for memory. A size of 0 is all of the node's, in any option. */
static int choose_memory(struct job_options *options, int64_t *slot, const char *option,
                         const char *value, struct error *err)
{
    struct demand *demand = &options->spec.demand;
    int64_t mib;

    if (parse_size(option, value, &mib, err) < 0)
        return -1;
    note_rival(&options->memory_options, option);
    demand->mem_mib = demand->mem_per_cpu_mib = demand->mem_per_gpu_mib = 0;
    if (mib)
        *slot = mib;
    else
        demand->mem_mib = MEM_ALL;
    return 0;
}

#define RIVAL_SETTER(name, choose, member, option) \
    CHECKED_SETTER(job_options, name,              \
                   choose(request, &request->spec.demand.member, option, value, err))

RIVAL_SETTER(cpus_per_gpu, choose_cpus, cpus_per_gpu, "--cpus-per-gpu")
RIVAL_SETTER(cpus_per_task, choose_cpus, cpus_per_task, "--cpus-per-task")
RIVAL_SETTER(mem, choose_memory, mem_mib, "--mem")
RIVAL_SETTER(mem_per_cpu, choose_memory, mem_per_cpu_mib, "--mem-per-cpu")
RIVAL_SETTER(mem_per_gpu, choose_memory, mem_per_gpu_mib, "--mem-per-gpu")
CHECKED_SETTER(job_options, tmp, parse_size("--tmp", value, &request->spec.demand.tmp_mib, err))

static int set_gres(void *target, const char *value, struct error *err)
{
    struct job_options *options = target;

    (void)err;
    if (str_equal(value, "help")) {
        puts("Valid gres options are:\ngpu[[:type]:count]");
        exit(0);
    }
    str_set(&options->spec.demand.gres, value);
    return 0;
}

static int set_nodes(void *target, const char *value, struct error *err)
{
    struct job_options *options = target;
    AUTO_FREE char *copy = str_copy(value);
    char *high = copy;
    const char *low = strsep(&high, "-");
    int64_t min, max;

    if (!str_to_int(low, 1, INT32_MAX, &min) || !str_to_int(high ?: low, 0, INT32_MAX, &max))
        return error_set(err, ERANGE,
                         "\"%s\" is not a valid node count\nGive MIN or MIN-MAX, as in 1 or 1-4.",
                         value);
    if (max < min)
        return error_set(err, ERANGE,
                         "Maximum node count %" PRId64 " is less than minimum node count %" PRId64
                         "\nGive the smaller number first.",
                         max, min);
    options->spec.demand.nodes = min;
    return 0;
}

/* Slurm looks only at the first letter, and its jobs export the mode as just that. */
static int set_open_mode(void *target, const char *value, struct error *err)
{
    struct job_options *options = target;

    if (!*value || !strchr("aAtT", *value))
        return error_set(err, ERANGE,
                         "Invalid --open-mode specification\n'%s' should be append or truncate.",
                         value);
    options->spec.append = *value == 'a' || *value == 'A';
    return 0;
}

static int set_time(void *target, const char *value, struct error *err)
{
    struct job_options *options = target;

    if (!units_parse_time_limit(value, &options->spec.time_limit_min))
        return error_set(err, ERANGE,
                         "Invalid --time specification\n'%s' should be MINUTES, MINUTES:SECONDS, "
                         "HOURS:MINUTES:SECONDS or DAYS-HOURS[:MINUTES[:SECONDS]].",
                         value);
    options->spec.time_limit_min = options->spec.time_limit_min ?: TIME_LIMIT_NONE;
    return 0;
}

/*
 * srun does not read the variables in which a job describes itself, such as SLURM_GPUS,
 * SLURM_JOB_NAME or SLURM_MEM_PER_NODE: the controller lets a step inherit from its job.
 */
// clang-format off
const struct option_row job_option_rows[] = {
    {"job-name", 'J', "NAME", set_job_name, "name the job", "SBATCH_JOB_NAME"},
    {"comment", 0, "TEXT", set_comment, "keep a note with the job"},
    {"partition", 'p', "NAME", set_partition, "use this partition", "SBATCH_PARTITION SLURM_PARTITION"},
    {"time", 't', "TIME", set_time, "limit its run time: MINUTES, H:MM:SS or D-H", "SBATCH_TIMELIMIT SLURM_TIMELIMIT"},

    {"gres", 0, "gpu[:TYPE][:COUNT]", set_gres, "ask for GPUs on each node", "SBATCH_GRES SLURM_GRES"},
    {"gpus", 'G', "COUNT|TYPE:COUNT", set_gpus, "ask for GPUs for the whole job", "SBATCH_GPUS"},
    {"gpus-per-node", 0, "COUNT|TYPE:COUNT", set_gpus_per_node, "ask for GPUs on each node", "SBATCH_GPUS_PER_NODE"},
    {"nodes", 'N', "MIN[-MAX]", set_nodes, "ask for this many nodes"},
    {"ntasks", 'n', "COUNT", set_ntasks, "ask for this many tasks"},
    {"ntasks", 0, "COUNT", set_inherited_ntasks, NULL, "SLURM_NTASKS", FOR_SRUN}, /* only the variable */
    {"ntasks-per-node", 0, "COUNT", set_ntasks_per_node, "ask for this many tasks on each node"},
    {"tasks-per-node", 0, "COUNT", set_ntasks_per_node},
    {"cpus-per-task", 'c', "COUNT", set_cpus_per_task, "ask for this many CPUs for each task", "SRUN_CPUS_PER_TASK"},
    {"cpus-per-gpu", 0, "COUNT", set_cpus_per_gpu, "ask for this many CPUs for each GPU", "SBATCH_CPUS_PER_GPU"},
    {"mem", 0, "SIZE", set_mem, "ask for memory, as in 16G; 0 is all of it", "SBATCH_MEM_PER_NODE"},
    {"mem-per-cpu", 0, "SIZE", set_mem_per_cpu, "ask for memory for each CPU", "SBATCH_MEM_PER_CPU"},
    {"mem-per-gpu", 0, "SIZE", set_mem_per_gpu, "ask for memory for each GPU", "SBATCH_MEM_PER_GPU"},
    {"constraint", 'C', "FEATURES", set_constraint, "ask for a node with these features: a&b, a|b", "SBATCH_CONSTRAINT SLURM_CONSTRAINT"},
    {"tmp", 0, "SIZE", set_tmp, "ask for a node with this much temporary disk"},
    {"oversubscribe", 's', NULL, set_oversubscribe, "share CPUs, if the partition allows it"},

    {"chdir", 'D', "DIR", set_chdir, "run in this directory", "SLURM_REMOTE_CWD SLURM_WORKING_DIR"},
    {"input", 'i', "FILE", set_input, "read standard input from this file", "SBATCH_INPUT SLURM_STDINMODE"},
    {"output", 'o', "FILE", set_output, "write standard output there; %j is the job's id", "SBATCH_OUTPUT SLURM_STDOUTMODE"},
    {"error", 'e', "FILE", set_error, "write standard error there", "SBATCH_ERROR SLURM_STDERRMODE"},
    {"open-mode", 0, "MODE", set_open_mode, "append to those files, or truncate them", "SBATCH_OPEN_MODE SLURM_OPEN_MODE"},
    {"hold", 'H', NULL, set_hold, "do not start it until `scontrol release`"},
    {"quiet", 'Q', NULL, set_quiet, "leave out informational messages"},

    {"wrap", 0, "COMMAND", set_wrap, "run this shell command instead of a script", NULL, FOR_SBATCH},
    {"parsable", 0, NULL, set_parsable, "print only the job's id", NULL, FOR_SBATCH},
    {"wait", 'W', NULL, set_wait, "wait for its end, and exit with its status", "SBATCH_WAIT", FOR_SBATCH},
    {"no-requeue", 0, NULL, set_no_requeue, "end it if its node fails", "SBATCH_NO_REQUEUE", FOR_SBATCH},
    {"requeue", 0, NULL, set_requeue, "run it again if its node fails (the default)", "SBATCH_REQUEUE", FOR_SBATCH},
    {"ignore-pbs", 0, NULL, set_ignore_pbs, "treat #PBS and #BSUB lines as comments", "SBATCH_IGNORE_PBS", FOR_SBATCH},

    {"jobid", 0, "ID", set_job_id, "run as a step of this job", "SLURM_JOB_ID SLURM_JOBID", FOR_SRUN},
    {"exact", 0, NULL, set_exact, "take only the job's CPUs that the tasks need", "SLURM_EXACT", FOR_SRUN},
    {"overlap", 0, NULL, set_overlap, "share resources with the job's other steps", "SLURM_OVERLAP", FOR_SRUN},
    {"label", 'l', NULL, set_label, "start each line with its task's number", "SLURM_LABELIO", FOR_SRUN},
    {"unbuffered", 'u', NULL, set_unbuffered, "pass output on without waiting for whole lines", "SLURM_UNBUFFEREDIO", FOR_SRUN},
    {"quit-on-interrupt", 0, NULL, set_quit_on_interrupt, "end the tasks on the first Ctrl-C", NULL, FOR_SRUN},

    /* Not supported */
    {"account", 'A', "VALUE", .variables = "SBATCH_ACCOUNT SLURM_ACCOUNT"},
    {"acctg-freq", 0, "VALUE", .variables = "SBATCH_ACCTG_FREQ SLURM_ACCTG_FREQ"},
    {"bb", 0, "VALUE", .variables = "SBATCH_BURST_BUFFER SLURM_BURST_BUFFER"},
    {"bbf", 0, "VALUE"},
    {"begin", 'b', "VALUE"},
    {"cluster", 0, "VALUE"},
    {"cluster-constraint", 0, "VALUE"},
    {"clusters", 'M', "VALUE", .variables = "SBATCH_CLUSTERS SLURM_CLUSTERS"},
    {"container", 0, "VALUE", .variables = "SBATCH_CONTAINER SRUN_CONTAINER"},
    {"container-id", 0, "VALUE", .variables = "SBATCH_CONTAINER_ID SRUN_CONTAINER_ID"},
    {"context", 0, "VALUE"},
    {"contiguous", 0, NULL},
    {"core-spec", 'S', "VALUE", .variables = "SBATCH_CORE_SPEC SLURM_CORE_SPEC"},
    {"cores-per-socket", 0, "VALUE"},
    {"cpu-freq", 0, "VALUE", .variables = "SLURM_CPU_FREQ_REQ"},
    {"deadline", 0, "VALUE"},
    {"delay-boot", 0, "VALUE", .variables = "SBATCH_DELAY_BOOT SLURM_DELAY_BOOT"},
    {"dependency", 'd', "VALUE", .variables = "SLURM_DEPENDENCY"},
    {"distribution", 'm', "VALUE", .variables = "SBATCH_DISTRIBUTION SLURM_DISTRIBUTION"},
    {"exclude", 'x', "VALUE"},
    {"exclusive", 0, "[VALUE]", .variables = "SBATCH_EXCLUSIVE SLURM_EXCLUSIVE"},
    {"export", 0, "VALUE", .variables = "SBATCH_EXPORT SRUN_EXPORT_ENV SLURM_EXPORT_ENV"},
    {"extra", 0, "VALUE"},
    {"extra-node-info", 'B', "VALUE"},
    {"gid", 0, "VALUE"},
    {"gpu-bind", 0, "VALUE", .variables = "SBATCH_GPU_BIND SLURM_GPU_BIND"},
    {"gpu-freq", 0, "VALUE", .variables = "SBATCH_GPU_FREQ SLURM_GPU_FREQ"},
    {"gpus-per-socket", 0, "VALUE"},
    {"gpus-per-task", 0, "VALUE", .variables = "SBATCH_GPUS_PER_TASK"},
    {"gres-flags", 0, "VALUE", .variables = "SBATCH_GRES_FLAGS SLURM_GRES_FLAGS"},
    {"hint", 0, "VALUE", .variables = "SBATCH_HINT SLURM_HINT"},
    {"licenses", 'L', "VALUE"},
    {"mail-type", 0, "VALUE"},
    {"mail-user", 0, "VALUE"},
    {"mcs-label", 0, "VALUE"},
    {"mem-bind", 0, "VALUE", .variables = "SBATCH_MEM_BIND SLURM_MEM_BIND"},
    {"mincpus", 0, "VALUE"},
    {"network", 0, "VALUE", .variables = "SBATCH_NETWORK SLURM_NETWORK"},
    {"nice", 0, "[VALUE]"},
    {"no-kill", 'k', "[VALUE]", .variables = "SBATCH_NO_KILL SLURM_NO_KILL"},
    {"nodefile", 'F', "VALUE"},
    {"nodelist", 'w', "VALUE"},
    {"ntasks-per-core", 0, "VALUE", .variables = "SLURM_NTASKS_PER_CORE"},
    {"ntasks-per-gpu", 0, "VALUE", .variables = "SLURM_NTASKS_PER_GPU"},
    {"ntasks-per-socket", 0, "VALUE", .variables = "SLURM_NTASKS_PER_SOCKET"},
    {"ntasks-per-tres", 0, "VALUE"},
    {"oom-kill-step", 0, "[VALUE]", .variables = "SLURM_OOM_KILL_STEP"},
    {"overcommit", 'O', NULL, .variables = "SBATCH_OVERCOMMIT SLURM_OVERCOMMIT"},
    {"power", 0, "VALUE", .variables = "SBATCH_POWER SLURM_POWER"},
    {"prefer", 0, "VALUE"},
    {"priority", 0, "VALUE"},
    {"profile", 0, "VALUE", .variables = "SBATCH_PROFILE SLURM_PROFILE"},
    {"propagate", 0, "[VALUE]"},
    {"qos", 'q', "VALUE", .variables = "SBATCH_QOS SLURM_QOS"},
    {"reboot", 0, NULL},
    {"reservation", 0, "VALUE", .variables = "SBATCH_RESERVATION SLURM_RESERVATION"},
    {"resv-ports", 0, "[VALUE]", .variables = "SLURM_RESV_PORTS"},
    {"segment", 0, "VALUE"},
    {"signal", 0, "VALUE", .variables = "SBATCH_SIGNAL SLURM_SIGNAL"},
    {"sockets-per-node", 0, "VALUE"},
    {"spread-job", 0, NULL, .variables = "SBATCH_SPREAD_JOB SLURM_SPREAD_JOB"},
    {"stepmgr", 0, NULL},
    {"switches", 0, "VALUE", .variables = "SBATCH_REQ_SWITCH SBATCH_WAIT4SWITCH SLURM_REQ_SWITCH SLURM_WAIT4SWITCH"},
    {"test-only", 0, NULL},
    {"thread-spec", 0, "VALUE", .variables = "SBATCH_THREAD_SPEC SLURM_THREAD_SPEC"},
    {"threads-per-core", 0, "VALUE", .variables = "SBATCH_THREADS_PER_CORE SLURM_THREADS_PER_CORE"},
    {"time-min", 0, "VALUE"},
    {"tres-bind", 0, "VALUE", .variables = "SBATCH_TRES_BIND SLURM_TRES_BIND"},
    {"tres-per-task", 0, "VALUE", .variables = "SBATCH_TRES_PER_TASK"},
    {"uid", 0, "VALUE"},
    {"use-min-nodes", 0, NULL, .variables = "SBATCH_USE_MIN_NODES SLURM_USE_MIN_NODES"},
    {"verbose", 'v', NULL, .variables = "SBATCH_DEBUG SLURM_DEBUG"},
    {"wckey", 0, "VALUE", .variables = "SBATCH_WCKEY SLURM_WCKEY"},

    {"array", 'a', "VALUE", .variables = "SBATCH_ARRAY_INX", .only = FOR_SBATCH},
    {"batch", 0, "VALUE", .variables = "SBATCH_BATCH", .only = FOR_SBATCH},
    {"export-file", 0, "VALUE", .only = FOR_SBATCH},
    {"get-user-env", 0, "[VALUE]", .variables = "SBATCH_GET_USER_ENV", .only = FOR_SBATCH},
    {"kill-on-invalid-dep", 0, "VALUE", .only = FOR_SBATCH},
    {"wait-all-nodes", 0, "VALUE", .variables = "SBATCH_WAIT_ALL_NODES", .only = FOR_SBATCH},

    {"accel-bind", 0, "VALUE", .only = FOR_SRUN},
    {"bcast", 0, "[VALUE]", .variables = "SLURM_BCAST", .only = FOR_SRUN},
    {"bcast-exclude", 0, "VALUE", .variables = "SLURM_BCAST_EXCLUDE", .only = FOR_SRUN},
    {"compress", 0, "[VALUE]", .variables = "SLURM_COMPRESS", .only = FOR_SRUN},
    {"cpu-bind", 0, "VALUE", .variables = "SLURM_CPU_BIND", .only = FOR_SRUN},
    {"cpu_bind", 0, "VALUE", .only = FOR_SRUN},
    {"debugger-test", 0, NULL, .only = FOR_SRUN},
    {"disable-status", 'X', NULL, .variables = "SLURM_DISABLE_STATUS", .only = FOR_SRUN},
    {"epilog", 0, "VALUE", .variables = "SLURM_EPILOG", .only = FOR_SRUN},
    {"external-launcher", 0, NULL, .only = FOR_SRUN},
    {"het-group", 0, "VALUE", .only = FOR_SRUN},
    {"immediate", 'I', "[VALUE]", .variables = "SLURM_IMMEDIATE", .only = FOR_SRUN},
    {"interactive", 0, NULL, .only = FOR_SRUN},
    {"kill-on-bad-exit", 'K', "[VALUE]", .variables = "SLURM_KILL_BAD_EXIT", .only = FOR_SRUN},
    {"mpi", 0, "VALUE", .variables = "SLURM_MPI_TYPE", .only = FOR_SRUN},
    {"msg-timeout", 0, "VALUE", .only = FOR_SRUN},
    {"multi-prog", 0, NULL, .only = FOR_SRUN},
    {"no-allocate", 'Z', NULL, .only = FOR_SRUN},
    {"pack-group", 0, "VALUE", .only = FOR_SRUN},
    {"preserve-env", 'E', NULL, .only = FOR_SRUN},
    {"prolog", 0, "VALUE", .variables = "SLURM_PROLOG", .only = FOR_SRUN},
    {"pty", 0, "[VALUE]", .only = FOR_SRUN},
    {"relative", 'r', "VALUE", .only = FOR_SRUN},
    {"send-libs", 0, "[VALUE]", .variables = "SLURM_SEND_LIBS", .only = FOR_SRUN},
    {"slurmd-debug", 0, "VALUE", .variables = "SLURMD_DEBUG", .only = FOR_SRUN},
    {"task-epilog", 0, "VALUE", .variables = "SLURM_TASK_EPILOG", .only = FOR_SRUN},
    {"task-prolog", 0, "VALUE", .variables = "SLURM_TASK_PROLOG", .only = FOR_SRUN},
    {"threads", 'T', "VALUE", .variables = "SLURM_THREADS", .only = FOR_SRUN},
    {"wait", 'W', "VALUE", .variables = "SLURM_WAIT", .only = FOR_SRUN},
    {"whole", 0, NULL, .only = FOR_SRUN},
    {"x11", 0, "[VALUE]", .only = FOR_SRUN},
    {0},
};
// clang-format on

int job_options_next_source(struct job_options *options, struct error *err)
{
    struct rivals memory = TAKE(options->memory_options), cpus = TAKE(options->cpu_options);

    if (memory.other)
        return error_set(err, CONFLICT,
                         "--mem, --mem-per-cpu, and --mem-per-gpu are mutually exclusive.\n"
                         "Both %s and %s were given; keep one of them.",
                         memory.first, memory.other);
    if (cpus.other)
        return error_set(err, CONFLICT,
                         "--cpus-per-gpu is mutually exclusive with --cpus-per-task\n"
                         "Keep one of them.");
    return 0;
}

/*
 * A step has its job's GPUs without asking, and a malformed request is the controller's to refuse.
 */
static int check_per_gpu(const struct job_options *options, struct error *err)
{
    const struct demand *demand = &options->spec.demand;
    int64_t amount = demand->cpus_per_gpu ?: demand->mem_per_gpu_mib;
    const char *what = demand->cpus_per_gpu ? "cpus" : "mem";
    AUTO(gpu_asks) gpus = {0};

    if (!amount || options->job_id || gpu_asks_parse(&gpus, demand, NULL) < 0 || gpus.count)
        return 0;
    return error_set(err, CONFLICT,
                     "Requested %s_per_tres=gres/gpu:%" PRId64
                     " but did not request any GPU.\n" INVALID_GRES
                     "Add --gpus, or leave out --%s-per-gpu.",
                     what, amount, what);
}

/* Makes the number of nodes agree with the number of tasks. */
static void settle_nodes(struct demand *demand, bool quiet)
{
    if (!demand->ntasks)
        return;
    if (demand->nodes > demand->ntasks) {
        if (!quiet)
            say("warning: can't run %" PRId64 " processes on %" PRId64
                " nodes, setting nnodes to %" PRId64,
                demand->ntasks, demand->nodes, demand->ntasks);
        demand->nodes = demand->ntasks;
    }
    if (demand->ntasks_per_node && demand->ntasks > demand->ntasks_per_node)
        demand->nodes = MAX(demand->nodes, (demand->ntasks - 1) / demand->ntasks_per_node + 1);
}

int job_options_finish(struct job_options *options, struct error *err)
{
    struct job_spec *spec = &options->spec;

    if (job_options_next_source(options, err) < 0 || check_per_gpu(options, err) < 0)
        return -1;
    if (!spec->demand.ntasks && !spec->demand.ntasks_per_node)
        spec->demand.ntasks = options->inherited_ntasks;
    settle_nodes(&spec->demand, options->quiet);

    str_move(&spec->submit_host, host_short_name());
    str_move(&spec->submit_dir, file_absolute(".", err));
    if (!spec->submit_dir)
        return -1;
    str_move(&spec->work_dir, file_absolute(spec->work_dir ?: spec->submit_dir, err));
    return spec->work_dir ? 0 : -1;
}

int job_options_refuse_hetjob(struct error *err)
{
    return error_set(err, ENOTSUP,
                     "heterogeneous jobs are not supported by this version of Berth\n"
                     "Submit each part as a job of its own.");
}

int job_options_complain(const struct error *err)
{
    options_complain(err);
    return err->code == EINVAL || err->code == ERANGE || err->code == ENOTSUP ? 255 : 1;
}

void job_options_done(struct job_options *options)
{
    job_spec_done(&options->spec);
    free(TAKE(*options).wrap);
}
