#include "cli/submit/inherit.h"

#include <errno.h>
#include <inttypes.h>
#include <stdio.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/env.h"
#include "base/str.h"
#include "cli/submit/exports.h"
#include "model/binding.h"
#include "model/limits.h"

enum {
    USUAL_LOG_LEVEL = 3
};

/* Those that no job record stands behind. model/variables.c sets or removes the rest. */
// clang-format off
static const char *const echoes[] = {
    "SLURM_CPU_BIND", "SLURM_CPU_BIND_LIST", "SLURM_CPU_BIND_TYPE", "SLURM_CPU_BIND_VERBOSE",
    "SLURM_MEM_BIND", "SLURM_MEM_BIND_LIST", "SLURM_MEM_BIND_TYPE", "SLURM_MEM_BIND_VERBOSE",
    "SLURM_MEM_BIND_PREFER", "SLURM_GPU_BIND", "SLURM_DISTRIBUTION", "SLURM_DIST_PLANESIZE",
    "SLURM_ARBITRARY_NODELIST",
    "SLURM_HINT", "SLURM_EXPORT_ENV", "SLURM_GET_USER_ENV", "SLURM_OPEN_MODE", "SLURM_LABELIO",
    "SLURM_PRIO_PROCESS", "SLURM_UMASK", "SRUN_DEBUG", "SLURM_LAUNCH_NODE_IPADDR",
    "SLURM_SRUN_COMM_HOST", "SLURM_SRUN_COMM_PORT", "SLURM_STEP_LAUNCHER_PORT",
    "PMI_FD", "PMI_JOBID", "PMI_RANK", "PMI_SIZE",
};
// clang-format on

void inherit_leave_job(void)
{
    for (size_t i = 0; getenv("SLURM_JOB_ID") && i < COUNT_OF(echoes); i++)
        unsetenv(echoes[i]);
}

/* SLURM_UMASK, if it holds a mask, stands in for ours. */
static mode_t job_umask(void)
{
    const char *chosen = getenv("SLURM_UMASK") ?: "";
    char *end;
    unsigned long mask = strtoul(chosen, &end, 8);

    if (end > chosen && !*end && mask <= ACCESSPERMS)
        return (mode_t)mask;

    mode_t ours = umask(0);
    umask(ours);
    return ours;
}

static void capture_limits(struct payload *payload)
{
    struct rlimit limit;

    for (int resource = 0; resource < RLIM_NLIMITS && getrlimit(resource, &limit) == 0; resource++)
        *vec_push(&payload->limits) = limit.rlim_cur > INT64_MAX ? -1 : (int64_t)limit.rlim_cur;
}

static int check_binding(enum bind_target target, const char *text, struct error *err)
{
    AUTO(binding) binding = {0};

    if (str_equal(text, "help")) {
        AUTO_FREE char *choices = binding_choices(target);

        printf("The choices, which commas can join: %s\n", choices);
        exit(1); /* as in Slurm */
    }
    return binding_parse(&binding, target, text, err);
}

/* [SECONDS][L|S] */
static int check_login(const char *how, struct error *err)
{
    const char *mode = how + strspn(how, "0123456789");

    if (!*mode || (strchr("lLsS", *mode) && !mode[1]))
        return 0;
    return error_set(err, ERANGE,
                     "Invalid --get-user-env specification\n'%s' should be a number of seconds, L "
                     "or S, or both, as in 10L.",
                     how);
}

static int check(const struct job_options *options, struct error *err)
{
    if (check_binding(BIND_CPUS, options->cpu_bind, err) < 0 ||
        check_binding(BIND_GPUS, options->gpu_bind, err) < 0 ||
        check_binding(BIND_MEMORY, options->mem_bind, err) < 0 ||
        limits_check(options->propagate ?: "", err) < 0)
        return -1;
    return check_login(options->get_user_env ?: "", err);
}

/* The masks in which a step describes its own binding are no request to the steps inside it. */
static bool is_outer_binding(const char *cpu_bind)
{
    AUTO_FREE char *outer =
        str_format("%s,%s%s", getenv("SLURM_CPU_BIND_VERBOSE") ?: "",
                   getenv("SLURM_CPU_BIND_TYPE") ?: "", getenv("SLURM_CPU_BIND_LIST") ?: "");

    return str_equal(cpu_bind, outer) && strchr(outer, ':');
}

/* What a launcher's daemon or a shell starts has to have all of the step's CPUs and GPUs. */
static struct task_rules rules_of(const struct job_options *options)
{
    bool unbound = options->external_launcher || options->interactive;
    char *cpu_bind = is_outer_binding(options->cpu_bind) ? NULL : options->cpu_bind;

    return task_rules_copy(&(struct task_rules){
        .cpu_bind = unbound ? "none" : cpu_bind,
        .gpu_bind = unbound ? "none" : options->gpu_bind,
        .mem_bind = options->mem_bind,
        .distribution = options->distribution,
        .preserve_env = options->preserve_env,
    });
}

static void echo(struct strv *env, const char *name, const char *value)
{
    if (value)
        env_set(env, name, value);
}

static void echo_distribution(struct strv *env, const struct job_options *options)
{
    const struct demand *demand = &options->spec.demand;
    bool is_plane = demand->distribution == DISTRIBUTION_PLANE;

    echo(env, "SLURM_DISTRIBUTION", is_plane ? "plane" : options->distribution);
    if (demand->distribution == DISTRIBUTION_ARBITRARY)
        echo(env, "SLURM_ARBITRARY_NODELIST", demand->nodelist);
    if (is_plane)
        env_move(env, "SLURM_DIST_PLANESIZE", str_format("%" PRId64, demand->plane_size));
}

/* For the sruns in the job, which read these as options. */
static void echo_to_steps(struct strv *env, const struct job_options *options)
{
    echo(env, "SLURM_EXPORT_ENV",
         strcasecmp(options->export ?: "", "ALL") == 0 ? NULL : options->export);
    echo(env, "SLURM_GPU_BIND", options->gpu_bind);
    echo(env, "SLURM_HINT", options->hint);
    echo(env, "SLURM_MEM_BIND", options->mem_bind);
    echo(env, "SLURM_OPEN_MODE", options->spec.append ? "a" : NULL);
}

static void echo_to_tasks(struct strv *env, const struct job_options *options, mode_t mask)
{
    const struct job_spec *spec = &options->spec;

    echo(env, "SLURM_LABELIO", options->label ? "1" : NULL);
    if (spec->command && !str_equal(spec->name, basename(spec->command)))
        echo(env, "SLURM_JOB_NAME", spec->name);
    env_move(env, "SLURM_UMASK", str_format("%04o", mask));
    env_move(env, "SRUN_DEBUG",
             str_format("%" PRId64, USUAL_LOG_LEVEL + options->verbose - options->quiet));
}

static int capture_variables(struct payload *payload, const struct job_options *options,
                             bool is_batch, struct error *err)
{
    if (options->export || !options->export_file)
        payload->env = exports_select(environ, options->export, is_batch);
    if (is_batch && (options->get_user_env || exports_need_login(options->export))) {
        payload->login = str_copy(*(options->get_user_env ?: "") ? options->get_user_env : "L");
        env_set(&payload->env, "SLURM_GET_USER_ENV", "1");
    }
    return options->export_file ? exports_read_file(&payload->env, options->export_file, err) : 0;
}

int inherit_capture(struct payload *payload, const struct job_options *options, unsigned command,
                    struct error *err)
{
    struct strv *env = &payload->env;

    if (check(options, err) < 0 ||
        capture_variables(payload, options, command == FOR_SBATCH, err) < 0)
        return -1;
    payload->umask = job_umask();
    payload->propagate = str_copy(options->propagate);
    capture_limits(payload);
    echo_distribution(env, options);
    if (command != FOR_SALLOC)
        env_move(env, "SLURM_PRIO_PROCESS", str_format("%d", getpriority(PRIO_PROCESS, 0)));
    if (command != FOR_SRUN) {
        echo_to_steps(env, options);
        return 0;
    }
    echo_to_tasks(env, options, (mode_t)payload->umask);
    payload->rules = rules_of(options);
    return 0;
}
