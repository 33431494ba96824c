/* The table. docs/job-options.md is made from it. */
#include "base/str.h"
#include "cli/setters.h"
#include "cli/signal_name.h"
#include "cli/submit/ask.h"
#include "cli/submit/terms.h"
#include "conf/words.h"

#define SPEC_FLAG(name, member) SETTER(job_options, name, request->spec.member = true)
#define SPEC_TEXT(name, member) SETTER(job_options, name, str_set(&request->spec.member, value))
/* An empty value takes back a directive's or a variable's. */
#define SPEC_CHOICE(name, member) \
    SETTER(job_options, name, str_set(&request->spec.member, *value ? value : NULL))
/* Accounts and QOS are named in lower case. */
#define SPEC_NAME(name) \
    SETTER(job_options, name, str_move(&request->spec.name, *value ? word_lower(value) : NULL))
#define COUNT(name, member, option, least) \
    CHECKED_SETTER(job_options, name, ask_count(option, value, least, &request->member, err))

FLAG_SETTER(job_options, bell)
FLAG_SETTER(job_options, disable_status)
FLAG_SETTER(job_options, exact)
FLAG_SETTER(job_options, external_launcher)
FLAG_SETTER(job_options, hold)
FLAG_SETTER(job_options, ignore_pbs)
FLAG_SETTER(job_options, interactive)
FLAG_SETTER(job_options, label)
FLAG_SETTER(job_options, multi_prog)
FLAG_SETTER(job_options, no_bell)
FLAG_SETTER(job_options, no_shell)
FLAG_SETTER(job_options, overlap)
FLAG_SETTER(job_options, parsable)
FLAG_SETTER(job_options, preserve_env)
FLAG_SETTER(job_options, pty)
FLAG_SETTER(job_options, quiet)
FLAG_SETTER(job_options, quit_on_interrupt)
FLAG_SETTER(job_options, test_only)
FLAG_SETTER(job_options, unbuffered)
FLAG_SETTER(job_options, use_min_nodes)
FLAG_SETTER(job_options, wait)

TEXT_SETTER(job_options, clusters)
TEXT_SETTER(job_options, cpu_bind)
TEXT_SETTER(job_options, epilog)
TEXT_SETTER(job_options, export)
TEXT_SETTER(job_options, export_file)
TEXT_SETTER(job_options, gpu_bind)
TEXT_SETTER(job_options, mem_bind)
TEXT_SETTER(job_options, mpi)
TEXT_SETTER(job_options, prolog)
TEXT_SETTER(job_options, task_epilog)
TEXT_SETTER(job_options, task_prolog)
TEXT_SETTER(job_options, wrap)

SPEC_FLAG(contiguous, demand.contiguous)
SPEC_FLAG(no_requeue, no_requeue)
SPEC_FLAG(overcommit, demand.overcommit)
SPEC_FLAG(spread_job, demand.spread)

SPEC_TEXT(chdir, work_dir)
SPEC_TEXT(comment, comment)
SPEC_TEXT(error, stderr_pattern)
SPEC_TEXT(gpu_freq, demand.gpu_freq)
SPEC_TEXT(gpus, demand.gpus)
SPEC_TEXT(gpus_per_node, demand.gpus_per_node)
SPEC_TEXT(gpus_per_socket, demand.gpus_per_socket)
SPEC_TEXT(gpus_per_task, demand.gpus_per_task)
SPEC_TEXT(input, stdin_pattern)
SPEC_TEXT(job_name, name)
SPEC_TEXT(output, stdout_pattern)

SPEC_NAME(account)
SPEC_CHOICE(constraint, demand.constraint)
SPEC_CHOICE(dependency, dependency)
SPEC_CHOICE(exclude, demand.exclude)
SPEC_CHOICE(mail_user, mail.user)
SPEC_CHOICE(nodelist, demand.nodelist)
SPEC_CHOICE(partition, partition)
SPEC_CHOICE(prefer, demand.prefer)
SPEC_NAME(qos)
SPEC_CHOICE(reservation, reservation)
SPEC_CHOICE(wckey, wckey)

COUNT(cores_per_socket, spec.demand.cores_per_socket, "--cores-per-socket", 1)
COUNT(inherited_ntasks, inherited_ntasks, "--ntasks", 1)
COUNT(job_id, job_id, "--jobid", 1)
COUNT(min_cpus, spec.demand.min_cpus, "--mincpus", 1)
COUNT(ntasks, spec.demand.ntasks, "--ntasks", 1)
COUNT(ntasks_per_gpu, spec.demand.ntasks_per_gpu, "--ntasks-per-gpu", 1)
COUNT(ntasks_per_node, spec.demand.ntasks_per_node, "--ntasks-per-node", 1)
COUNT(ntasks_per_socket, spec.demand.ntasks_per_socket, "--ntasks-per-socket", 1)
COUNT(relative, spec.demand.relative, "--relative", 0)
COUNT(sockets_per_node, spec.demand.sockets_per_node, "--sockets-per-node", 1)

SETTER(job_options, get_user_env, str_set(&request->get_user_env, value ?: ""))
SETTER(job_options, kill_on_bad_exit,
       (request->has_kill_on_bad_exit = true, request->kill_on_bad_exit = !str_equal(value, "0")))
SETTER(job_options, oversubscribe,
       (request->spec.demand.oversubscribe = true, request->spec.demand.exclusive = EXCLUSIVE_NO))
SETTER(job_options, propagate, str_set(&request->propagate, value ?: "ALL"))
SETTER(job_options, requeue, (request->spec.no_requeue = false, request->spec.requeue = true))
SETTER(job_options, verbose, request->verbose++)
SETTER(job_options, whole, request->exact = false)

CHECKED_SETTER(job_options, wait_s,
               (request->has_wait = true, ask_count("--wait", value, 0, &request->wait_s, err)))
CHECKED_SETTER(job_options, immediate,
               ask_count("--immediate", value ?: "1", 0, &request->immediate_s, err))
CHECKED_SETTER(job_options, kill_command,
               signal_name_parse(value ?: "TERM", &request->kill_command, err))

#define NO_EFFECT options_no_effect
#define REFUSED NULL
#define NO_BURST_BUFFERS "There are no burst buffers; copy the files in the job itself."
#define NO_CONTAINERS "Start the container from the job's own command."
#define NO_HETJOBS "There are no heterogeneous jobs; submit each part as a job of its own."
#define NO_SPECIALISING "Ask for --exclusive, and leave some CPUs unused."
#define NO_IMPERSONATION "Submit as that user, with sudo or sg."
#define ONLY_WITH_BCAST "it matters only with --bcast"

/* The variables of the three commands, where they are named alike. */
#define EACH(name) "SBATCH_" name " SLURM_" name " SALLOC_" name

// clang-format off
const struct option_row job_option_rows[] = {
    {"job-name", 'J', "NAME", set_job_name, "name the job", "SBATCH_JOB_NAME SLURM_JOB_NAME"},
    {"comment", 0, "TEXT", set_comment, "keep a note with the job"},
    {"partition", 'p', "NAME,...", set_partition, "use this partition, or the first to have room", EACH("PARTITION")},
    {"account", 'A', "NAME", set_account, "charge it to this account", EACH("ACCOUNT")},
    {"qos", 'q', "NAME", set_qos, "run it under this QOS", EACH("QOS")},
    {"wckey", 0, "NAME", set_wckey, "record it under this key", EACH("WCKEY")},
    {"reservation", 0, "NAME", set_reservation, "run it in this reservation", EACH("RESERVATION")},
    {"licenses", 'L', "NAME,...", ask_licenses, "ask for licenses; there are none yet"},
    {"clusters", 'M', "NAME", set_clusters, "check that this is the cluster", "SBATCH_CLUSTERS SALLOC_CLUSTERS SLURM_CLUSTERS"},
    {"cluster", 0, "NAME", set_clusters},

    {"gres", 0, "gpu[:TYPE][:COUNT]", ask_gres, "ask for GPUs or other resources on each node", "SLURM_STEP_GRES " EACH("GRES")},
    {"gpus", 'G', "COUNT|TYPE:COUNT", set_gpus, "ask for GPUs for the whole job", EACH("GPUS")},
    {"gpus-per-node", 0, "COUNT|TYPE:COUNT", set_gpus_per_node, "ask for GPUs on each node", EACH("GPUS_PER_NODE")},
    {"gpus-per-socket", 0, "COUNT|TYPE:COUNT", set_gpus_per_socket, "ask for GPUs for each of --sockets-per-node", EACH("GPUS_PER_SOCKET")},
    {"gpus-per-task", 0, "COUNT|TYPE:COUNT", set_gpus_per_task, "ask for GPUs for each task", EACH("GPUS_PER_TASK")},
    {"tres-per-task", 0, "LIST", ask_tres_per_task, "ask for cpu=N and gres/gpu=N for each task", EACH("TRES_PER_TASK")},
    {"gres-flags", 0, "FLAGS", ask_gres_flags, "enforce-binding: take only CPUs near the GPUs", EACH("GRES_FLAGS")},

    {"nodes", 'N', "MIN[-MAX]", ask_nodes, "ask for this many nodes", "SLURM_JOB_NUM_NODES SLURM_NNODES"},
    {"use-min-nodes", 0, NULL, set_use_min_nodes, "take the least number of that range", EACH("USE_MIN_NODES")},
    {"nodelist", 'w', "NODES|FILE", set_nodelist, "ask for these nodes"},
    {"nodefile", 'F', "FILE", ask_nodefile, "ask for the nodes that this file names"},
    {"exclude", 'x', "NODES|FILE", set_exclude, "keep off these nodes"},
    {"contiguous", 0, NULL, set_contiguous, "ask for nodes that follow each other by name"},
    {"relative", 'r', "COUNT", set_relative, "keep off the job's first nodes", NULL, FOR_SRUN},
    {"constraint", 'C', "FEATURES", set_constraint, "ask for nodes with these features: a&b, a|b", EACH("CONSTRAINT")},
    {"prefer", 0, "FEATURES", set_prefer, "ask for these instead, if such nodes are free"},
    {"tmp", 0, "SIZE", ask_tmp, "ask for nodes with this much temporary disk"},
    {"sockets-per-node", 0, "COUNT", set_sockets_per_node, "ask for nodes with this many sockets"},
    {"cores-per-socket", 0, "COUNT", set_cores_per_socket, "ask for sockets with this many cores"},
    {"threads-per-core", 0, "COUNT", ask_threads_per_core, "use this many threads of each core", EACH("THREADS_PER_CORE")},
    {"extra-node-info", 'B', "S[:C[:T]]", ask_node_shape, "give the last three at once"},
    {"hint", 0, "HINT", ask_hint, "nomultithread: use one thread of each core", "SBATCH_HINT SALLOC_HINT SLURM_HINT"},
    {"exclusive", 0, "[user]", ask_exclusive, "take whole nodes, or share only with yourself", EACH("EXCLUSIVE")},
    {"oversubscribe", 's', NULL, set_oversubscribe, "share CPUs, if the partition allows it"},

    {"ntasks", 'n', "COUNT", set_ntasks, "ask for this many tasks"},
    {"ntasks", 0, "COUNT", set_inherited_ntasks, NULL, "SLURM_NTASKS SLURM_NPROCS", FOR_SRUN}, /* only the variables */
    {"ntasks-per-node", 0, "COUNT", set_ntasks_per_node, "ask for this many tasks on each node", "SLURM_NTASKS_PER_NODE"},
    {"tasks-per-node", 0, "COUNT", set_ntasks_per_node},
    {"ntasks-per-socket", 0, "COUNT", set_ntasks_per_socket, "put at most this many on a socket", "SLURM_NTASKS_PER_SOCKET"},
    {"ntasks-per-core", 0, "COUNT", ask_ntasks_per_core, "put at most this many on a core", "SLURM_NTASKS_PER_CORE"},
    {"ntasks-per-gpu", 0, "COUNT", set_ntasks_per_gpu, "ask for this many tasks for each GPU", "SLURM_NTASKS_PER_GPU"},
    {"ntasks-per-tres", 0, "COUNT", set_ntasks_per_gpu},
    {"distribution", 'm', "HOW", ask_distribution, "deal tasks out: block, cyclic, plane=N, arbitrary", "SBATCH_DISTRIBUTION SLURM_DISTRIBUTION"},
    {"spread-job", 0, NULL, set_spread_job, "use as many nodes as there are tasks for", EACH("SPREAD_JOB")},
    {"overcommit", 'O', NULL, set_overcommit, "let a node's tasks share one task's CPUs", EACH("OVERCOMMIT")},
    {"cpus-per-task", 'c', "COUNT", ask_cpus_per_task, "ask for this many CPUs for each task", "SRUN_CPUS_PER_TASK SLURM_CPUS_PER_TASK"},
    {"cpus-per-gpu", 0, "COUNT", ask_cpus_per_gpu, "ask for this many CPUs for each GPU", EACH("CPUS_PER_GPU")},
    {"mincpus", 0, "COUNT", set_min_cpus, "ask for at least this many CPUs on each node"},
    {"mem", 0, "SIZE", ask_mem, "ask for memory, as in 16G; 0 is all of it", EACH("MEM_PER_NODE")},
    {"mem-per-cpu", 0, "SIZE", ask_mem_per_cpu, "ask for memory for each CPU", EACH("MEM_PER_CPU")},
    {"mem-per-gpu", 0, "SIZE", ask_mem_per_gpu, "ask for memory for each GPU", EACH("MEM_PER_GPU")},

    {"gpu-bind", 0, "HOW", set_gpu_bind, "choose each task's GPUs", EACH("GPU_BIND")},
    {"gpu-freq", 0, "LIST", set_gpu_freq, "set its GPUs' clocks, as in high,memory=877", EACH("GPU_FREQ")},
    {"tres-bind", 0, "gres/gpu:HOW", ask_tres_bind, "choose each task's GPUs", EACH("TRES_BIND")},
    {"cpu-bind", 0, "HOW", set_cpu_bind, "choose each task's CPUs", "SLURM_CPU_BIND", FOR_SRUN},
    {"cpu_bind", 0, "HOW", set_cpu_bind, NULL, NULL, FOR_SRUN},
    {"mem-bind", 0, "HOW", set_mem_bind, "choose each task's NUMA nodes", EACH("MEM_BIND")},

    {"time", 't', "TIME", terms_time, "limit its run time: MINUTES, H:MM:SS or D-H", EACH("TIMELIMIT")},
    {"signal", 0, "SIG[@SECONDS]", terms_signal, "warn its steps of that limit; B:SIG warns the script", EACH("SIGNAL")},
    {"array", 'a', "INDEXES[%LIMIT]", terms_array, "run it once for each index: 0-15, 1,3 or 0-15:4", "SBATCH_ARRAY_INX", FOR_SBATCH},
    {"dependency", 'd', "KIND:JOB,...", set_dependency, "wait for other jobs, as in afterok:12", "SLURM_DEPENDENCY"},
    {"kill-on-invalid-dep", 0, "yes|no", terms_kill_on_invalid_dep, "cancel it if that wait can never end", NULL, FOR_SBATCH},
    {"time-min", 0, "TIME", terms_time_min, "take as little as this instead, if it then starts sooner"},
    {"deadline", 0, "TIME", terms_deadline, "drop it once it can no longer end by then"},
    {"test-only", 0, NULL, set_test_only, "say when it would start, and submit nothing"},
    {"begin", 'b', "TIME", terms_begin, "do not start it before 16:00, now+1hour, ..."},
    {"hold", 'H', NULL, set_hold, "do not start it until `scontrol release`"},
    {"nice", 0, "[AMOUNT]", terms_nice, "lower its priority, by 100 unless you say"},
    {"priority", 0, "NUMBER|TOP", terms_priority, "set its priority; for admins"},
    {"immediate", 'I', "[SECONDS]", set_immediate, "give up if resources are not free by then", "SLURM_IMMEDIATE SALLOC_IMMEDIATE", FOR_SRUN | FOR_SALLOC},
    {"no-requeue", 0, NULL, set_no_requeue, "never run it again", "SBATCH_NO_REQUEUE", FOR_SBATCH},
    {"requeue", 0, NULL, set_requeue, "run it again if its node fails (the default)", "SBATCH_REQUEUE", FOR_SBATCH},
    {"no-kill", 'k', "[off]", terms_no_kill, "go on if a node other than the first fails", EACH("NO_KILL")},
    {"mail-type", 0, "EVENT,...", terms_mail_type, "send mail on BEGIN, END, FAIL, ALL, ..."},
    {"mail-user", 0, "ADDRESS", set_mail_user, "send it there"},

    {"chdir", 'D', "DIR", set_chdir, "run in this directory", "SLURM_REMOTE_CWD SLURM_WORKING_DIR"},
    {"input", 'i', "FILE", set_input, "read standard input from this file", "SBATCH_INPUT SLURM_STDINMODE", FOR_SBATCH | FOR_SRUN},
    {"output", 'o', "FILE", set_output, "write standard output there; %j is the job's id", "SBATCH_OUTPUT SLURM_STDOUTMODE", FOR_SBATCH | FOR_SRUN},
    {"error", 'e', "FILE", set_error, "write standard error there", "SBATCH_ERROR SLURM_STDERRMODE", FOR_SBATCH | FOR_SRUN},
    {"open-mode", 0, "MODE", terms_open_mode, "append to those files, or truncate them", "SBATCH_OPEN_MODE SLURM_OPEN_MODE", FOR_SBATCH | FOR_SRUN},
    {"export", 0, "LIST", set_export, "pass on these variables: ALL, NONE, NAME[=VALUE]", "SBATCH_EXPORT SRUN_EXPORT_ENV SLURM_EXPORT_ENV", FOR_SBATCH | FOR_SRUN},
    {"export-file", 0, "FILE", set_export_file, "take the variables from this file or descriptor", NULL, FOR_SBATCH},
    {"get-user-env", 0, "[MODE]", set_get_user_env, "start from your login environment", "SBATCH_GET_USER_ENV", FOR_SBATCH},
    {"propagate", 0, "[LIMITS]", set_propagate, "pass on only these resource limits", NULL, FOR_SBATCH | FOR_SRUN},
    {"quiet", 'Q', NULL, set_quiet, "leave out informational messages"},
    {"verbose", 'v', NULL, set_verbose, "list the options that are in force", EACH("DEBUG")},

    {"wrap", 0, "COMMAND", set_wrap, "run this shell command instead of a script", NULL, FOR_SBATCH},
    {"parsable", 0, NULL, set_parsable, "print only the job's id", NULL, FOR_SBATCH},
    {"wait", 'W', NULL, set_wait, "wait for its end, and exit with its status", "SBATCH_WAIT", FOR_SBATCH},
    {"ignore-pbs", 0, NULL, set_ignore_pbs, "treat #PBS and #BSUB lines as comments", "SBATCH_IGNORE_PBS", FOR_SBATCH},

    {"jobid", 0, "ID", set_job_id, "run as a step of this job", "SLURM_JOB_ID SLURM_JOBID", FOR_SRUN},
    {"exact", 0, NULL, set_exact, "take only the job's CPUs that the tasks need", "SLURM_EXACT", FOR_SRUN},
    {"whole", 0, NULL, set_whole, "take all of them (the default)", NULL, FOR_SRUN},
    {"overlap", 0, NULL, set_overlap, "share resources with the job's other steps", "SLURM_OVERLAP", FOR_SRUN},
    {"interactive", 0, NULL, set_interactive, "run a shell that holds none of the job's resources", NULL, FOR_SRUN},
    {"external-launcher", 0, NULL, set_external_launcher, "start a launcher's daemons, which share everything", "SLURM_EXTERNAL_LAUNCHER", FOR_SRUN},
    {"mpi", 0, "TYPE", set_mpi, "start MPI ranks in this way; `list` shows the ways", "SLURM_MPI_TYPE", FOR_SRUN},
    {"multi-prog", 0, NULL, set_multi_prog, "read each task's command from the file PROGRAM", NULL, FOR_SRUN},
    {"preserve-env", 'E', NULL, set_preserve_env, "keep the job's SLURM_NNODES and SLURM_NTASKS", NULL, FOR_SRUN},
    {"pty", 0, NULL, set_pty, "give the first task a terminal", NULL, FOR_SRUN},
    {"label", 'l', NULL, set_label, "start each line with its task's number", "SLURM_LABELIO", FOR_SRUN},
    {"unbuffered", 'u', NULL, set_unbuffered, "pass output on without waiting for whole lines", "SLURM_UNBUFFEREDIO", FOR_SRUN},
    {"kill-on-bad-exit", 'K', "[0|1]", set_kill_on_bad_exit, "end the step when a task fails", "SLURM_KILL_BAD_EXIT", FOR_SRUN},
    {"wait", 'W', "SECONDS", set_wait_s, "end the step this long after its first task", "SLURM_WAIT", FOR_SRUN},
    {"quit-on-interrupt", 0, NULL, set_quit_on_interrupt, "end the tasks on the first Ctrl-C", NULL, FOR_SRUN},
    {"disable-status", 'X', NULL, set_disable_status, "pass the first Ctrl-C on to the tasks", "SLURM_DISABLE_STATUS", FOR_SRUN},
    {"prolog", 0, "PROGRAM", set_prolog, "run this here, before the step", "SLURM_PROLOG", FOR_SRUN},
    {"epilog", 0, "PROGRAM", set_epilog, "run this here, after the step", "SLURM_EPILOG", FOR_SRUN},
    {"task-prolog", 0, "PROGRAM", set_task_prolog, "run this before each task", "SLURM_TASK_PROLOG", FOR_SRUN},
    {"task-epilog", 0, "PROGRAM", set_task_epilog, "run this after each task", "SLURM_TASK_EPILOG", FOR_SRUN},

    {"no-shell", 0, NULL, set_no_shell, "run no command, and keep the job until it is cancelled", NULL, FOR_SALLOC},
    {"kill-command", 'K', "[SIGNAL]", set_kill_command, "send this to the command when the job ends", "SALLOC_KILL_CMD", FOR_SALLOC},
    {"bell", 0, NULL, set_bell, "ring the bell when the job starts", "SALLOC_BELL", FOR_SALLOC},
    {"no-bell", 0, NULL, set_no_bell, "never ring it", "SALLOC_NO_BELL", FOR_SALLOC},

    {"acctg-freq", 0, "LIST", NO_EFFECT, "Berth chooses when to take samples", EACH("ACCTG_FREQ")},
    {"bcast-exclude", 0, "PATHS", NO_EFFECT, ONLY_WITH_BCAST, "SLURM_BCAST_EXCLUDE", FOR_SRUN},
    {"cluster-constraint", 0, "FEATURES", NO_EFFECT, "it matters only in a federation"},
    {"compress", 0, "[TYPE]", NO_EFFECT, ONLY_WITH_BCAST, "SLURM_COMPRESS", FOR_SRUN},
    {"delay-boot", 0, "TIME", NO_EFFECT, "no node is rebooted for a job", EACH("DELAY_BOOT")},
    {"get-user-env", 0, "[MODE]", NO_EFFECT, "its command has your own environment", NULL, FOR_SALLOC},
    {"mcs-label", 0, "LABEL", NO_EFFECT, "it matters only with an MCSPlugin"},
    {"msg-timeout", 0, "SECONDS", NO_EFFECT, "it tunes Slurm's own messages", NULL, FOR_SRUN},
    {"network", 0, "TYPE", NO_EFFECT, "it matters only with a SwitchType", EACH("NETWORK")},
    {"power", 0, "FLAGS", NO_EFFECT, "it matters only with a PowerPlugin", EACH("POWER")},
    {"profile", 0, "LIST", NO_EFFECT, "it matters only with an AcctGatherProfileType", EACH("PROFILE")},
    {"send-libs", 0, "[yes|no]", NO_EFFECT, ONLY_WITH_BCAST, "SLURM_SEND_LIBS", FOR_SRUN},
    {"slurmd-debug", 0, "LEVEL", NO_EFFECT, "what goes wrong on a node is always passed on", "SLURMD_DEBUG", FOR_SRUN},
    {"stepmgr", 0, NULL, NO_EFFECT, "it only moves work between Slurm's daemons"},
    {"switches", 0, "COUNT[@TIME]", NO_EFFECT, "it matters only with a TopologyPlugin", EACH("REQ_SWITCH") " " EACH("WAIT4SWITCH")},
    {"threads", 'T', "COUNT", NO_EFFECT, "it tunes Slurm's own launching", "SLURM_THREADS", FOR_SRUN},
    {"wait-all-nodes", 0, "0|1", NO_EFFECT, "a job always starts with all of its nodes ready", "SBATCH_WAIT_ALL_NODES SALLOC_WAIT_ALL_NODES", FOR_SBATCH | FOR_SALLOC},

    {"accel-bind", 0, "HOW", REFUSED, "Use --gpu-bind=closest.", NULL, FOR_SRUN},
    {"batch", 0, "FEATURES", REFUSED, "The script always runs on the job's first node.", "SBATCH_BATCH", FOR_SBATCH},
    {"bb", 0, "SPEC", REFUSED, NO_BURST_BUFFERS, EACH("BURST_BUFFER")},
    {"bbf", 0, "FILE", REFUSED, NO_BURST_BUFFERS},
    {"bcast", 0, "[PATH]", REFUSED, "Keep the program where every node can read it.", "SLURM_BCAST", FOR_SRUN},
    {"container", 0, "PATH", REFUSED, NO_CONTAINERS, "SBATCH_CONTAINER SRUN_CONTAINER SALLOC_CONTAINER"},
    {"container-id", 0, "ID", REFUSED, NO_CONTAINERS, "SBATCH_CONTAINER_ID SRUN_CONTAINER_ID SALLOC_CONTAINER_ID"},
    {"context", 0, "CONTEXT", REFUSED, "A job cannot choose its SELinux context."},
    {"core-spec", 'S', "COUNT", REFUSED, NO_SPECIALISING, EACH("CORE_SPEC")},
    {"cpu-freq", 0, "RANGE", REFUSED, "Berth never changes a CPU's frequency.", "SLURM_CPU_FREQ_REQ"},
    {"debugger-test", 0, NULL, REFUSED, "It tests Slurm's own interface for debuggers.", NULL, FOR_SRUN},
    {"extra", 0, "TEXT", REFUSED, "Use --comment for a note, or --constraint to choose nodes."},
    {"gid", 0, "GROUP", REFUSED, NO_IMPERSONATION},
    {"het-group", 0, "LIST", REFUSED, NO_HETJOBS, NULL, FOR_SRUN},
    {"no-allocate", 'Z', NULL, REFUSED, "Every step runs in a job.", NULL, FOR_SRUN},
    {"oom-kill-step", 0, "[0|1]", REFUSED, "srun --kill-on-bad-exit ends a step when a task is killed.", "SLURM_OOM_KILL_STEP"},
    {"pack-group", 0, "LIST", REFUSED, NO_HETJOBS, NULL, FOR_SRUN},
    {"reboot", 0, NULL, REFUSED, "No node is rebooted for a job."},
    {"resv-ports", 0, "[COUNT]", REFUSED, "No ports are set aside for jobs.", "SLURM_RESV_PORTS"},
    {"segment", 0, "COUNT", REFUSED, "There is no block topology; name the nodes with --nodelist."},
    {"thread-spec", 0, "COUNT", REFUSED, NO_SPECIALISING, EACH("THREAD_SPEC")},
    {"uid", 0, "USER", REFUSED, NO_IMPERSONATION},
    {"x11", 0, "[NODES]", REFUSED, "Use ssh -X to the job's node.", NULL, FOR_SRUN | FOR_SALLOC},
    {0},
};
// clang-format on
