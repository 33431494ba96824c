#include "supervisor/environment.h"

#include <inttypes.h>

#include "base/str.h"
#include "model/gres.h"
#include "os/spawn.h"

static bool names(const char *entry, const char *name)
{
    const char *rest = str_after(entry, name);

    return rest && *rest == '=';
}

/* NULL removes the variable. */
static void put(struct strv *env, const char *name, const char *value)
{
    for (size_t i = env->count; i > 0; i--) {
        if (names(env->items[i - 1], name)) {
            free(env->items[i - 1]);
            vec_remove(env, i - 1);
        }
    }
    if (value)
        strv_addf(env, "%s=%s", name, value);
}

void environment_apply(struct strv *env, const char *change)
{
    AUTO_FREE char *name = str_copy(change);
    char *value = name;

    strsep(&value, "=");
    put(env, name, value);
}

static void put_owned(struct strv *env, const char *name, char *value)
{
    put(env, name, value);
    free(value);
}

static void put_number_if(struct strv *env, bool wanted, const char *name, int64_t number)
{
    put_owned(env, name, wanted ? str_format("%" PRId64, number) : NULL);
}

static void put_number(struct strv *env, const char *name, int64_t number)
{
    put_number_if(env, true, name, number);
}

static void put_nonzero(struct strv *env, const char *name, int64_t number)
{
    put_number_if(env, number != 0, name, number);
}

/* "0,1,2", with no ranges; NULL if there are none. */
static char *list_members(const struct bitmap *map)
{
    struct buf list = {0};

    bitmap_each (bit, map)
        buf_printf(&list, "%s%d", list.length ? "," : "", bit);
    return list.data;
}

static char *list_first(int64_t count)
{
    AUTO(bitmap) map = {0};

    for (int bit = 0; bit < count; bit++)
        bitmap_set(&map, bit);
    return list_members(&map);
}

static void put_job(struct strv *env, const struct supervisor *supervisor)
{
    const struct job *job = &supervisor->plan.launch.job;

    put(env, "SLURM_CONF", supervisor->plan.conf);
    put(env, "SLURM_CLUSTER_NAME", supervisor->plan.settings.cluster);
    put_number(env, "SLURM_JOB_ID", job->id);
    put_number(env, "SLURM_JOBID", job->id);
    put(env, "SLURM_JOB_NAME", job->spec.name);
    put(env, "SLURM_JOB_PARTITION", job->spec.partition);
    put(env, "SLURM_JOB_CONSTRAINTS", job->spec.demand.constraint);
    put(env, "SLURM_JOB_USER", supervisor->user.name);
    put_number(env, "SLURM_JOB_UID", job->uid);
    put_number(env, "SLURM_JOB_GID", job->gid);
    put_number(env, "SLURM_JOB_START_TIME", job->start_ms / 1000);
    put_nonzero(env, "SLURM_JOB_END_TIME", job_deadline_ms(job) / 1000);
    put_nonzero(env, "SLURM_RESTART_COUNT", job->attempt);
    put(env, "SLURM_SUBMIT_DIR", job->spec.submit_dir);
    put(env, "SLURM_SUBMIT_HOST", job->spec.submit_host);
    put(env, "SLURM_OPEN_MODE", job->spec.append ? "a" : NULL);

    put(env, "SLURM_JOB_NODELIST", job->grant.node);
    put(env, "SLURM_NODELIST", job->grant.node);
    put(env, "SLURMD_NODENAME", job->grant.node);
    put_number(env, "SLURM_JOB_NUM_NODES", 1);
    put_number(env, "SLURM_NNODES", 1);
    put_number(env, "SLURM_NODEID", 0);
    put_number(env, "SLURM_JOB_CPUS_PER_NODE", bitmap_count(&job->grant.cpus));
}

/* Frameworks go by whether these are set at all, so they are only if the user asked. */
static void put_requests(struct strv *env, const struct launch *launch)
{
    const struct demand *of_job = &launch->job.spec.demand, *of_step = &launch->step.spec.demand;
    const struct demand *gpus = gres_given(of_step) ? of_step : of_job;
    bool batch = launch->step.key.id == STEP_BATCH;
    int64_t ntasks = batch ? demand_tasks(of_job) : launch->step.ntasks;
    bool has_count = !batch || of_job->ntasks || of_job->ntasks_per_node;

    put_number_if(env, has_count, "SLURM_NTASKS", ntasks);
    put_number_if(env, has_count, "SLURM_NPROCS", ntasks);
    put_number(env, "SLURM_TASKS_PER_NODE", ntasks);
    put_nonzero(env, "SLURM_NTASKS_PER_NODE", of_step->ntasks_per_node ?: of_job->ntasks_per_node);
    put_nonzero(env, "SLURM_CPUS_PER_TASK", of_step->cpus_per_task ?: of_job->cpus_per_task);
    put_number_if(env, of_job->mem_mib != 0, "SLURM_MEM_PER_NODE", MAX(of_job->mem_mib, 0));
    put_nonzero(env, "SLURM_MEM_PER_CPU", of_job->mem_per_cpu_mib);
    put_nonzero(env, "SLURM_MEM_PER_GPU", of_job->mem_per_gpu_mib);
    put_nonzero(env, "SLURM_CPUS_PER_GPU", of_step->cpus_per_gpu ?: of_job->cpus_per_gpu);
    put(env, "SLURM_GPUS", gpus->gpus);
    put(env, "SLURM_GPUS_PER_NODE", gpus->gpus_per_node);
}

static void put_step(struct strv *env, const struct step *step, int64_t rank, pid_t pid)
{
    bool by_srun = step->key.id != STEP_BATCH;

    put_number_if(env, by_srun, "SLURM_STEP_ID", step->key.id);
    put_number_if(env, by_srun, "SLURM_STEPID", step->key.id);
    put(env, "SLURM_STEP_NODELIST", by_srun ? step->grant.node : NULL);
    put_number_if(env, by_srun, "SLURM_STEP_NUM_NODES", 1);
    put_number_if(env, by_srun, "SLURM_STEP_NUM_TASKS", step->ntasks);
    put_number_if(env, by_srun, "SLURM_STEP_TASKS_PER_NODE", step->ntasks);
    put_number(env, "SLURM_CPUS_ON_NODE", bitmap_count(&step->grant.cpus));
    put_owned(env, "SLURM_GTIDS", list_first(step->ntasks));
    put_number(env, "SLURM_PROCID", rank);
    put_number(env, "SLURM_LOCALID", rank);
    put_number(env, "SLURM_TASK_PID", pid);
    if (!by_srun) {
        put(env, "ENVIRONMENT", "BATCH");
        put(env, "HOSTNAME", step->grant.node);
    }
}

static void put_gpus(struct strv *env, const struct plan *plan)
{
    bool by_srun = plan->launch.step.key.id != STEP_BATCH;

    vec_each (change, &plan->gpu_variables)
        environment_apply(env, *change);
    put_nonzero(env, "SLURM_GPUS_ON_NODE", (int64_t)plan->launch.step.grant.gpus.count);
    put_owned(env, "SLURM_JOB_GPUS",
              job_is_batch(&plan->launch.job) ? list_members(&plan->job_gpus) : NULL);
    put_owned(env, "SLURM_STEP_GPUS", by_srun ? list_members(&plan->step_gpus) : NULL);
}

struct strv environment_of_task(const struct supervisor *supervisor, int64_t rank, pid_t pid)
{
    struct strv env = {0};
    bool has_tmpdir = false;

    vec_each (entry, &supervisor->run.payload.env) {
        strv_add(&env, *entry);
        has_tmpdir |= names(*entry, "TMPDIR");
    }
    if (!has_tmpdir)
        put(&env, "TMPDIR", "/tmp");
    put_job(&env, supervisor);
    put_requests(&env, &supervisor->plan.launch);
    put_step(&env, &supervisor->plan.launch.step, rank, pid);
    put_gpus(&env, &supervisor->plan);
    return env;
}

struct strv environment_of_hook(const struct supervisor *supervisor)
{
    const struct plan *plan = &supervisor->plan;
    const struct job *job = &plan->launch.job;
    bool is_prolog = plan->launch.step.key.id == STEP_PROLOG;
    struct strv env = {0};

    *vec_push(&env) = spawn_admin_path();
    put_job(&env, supervisor);
    vec_each (change, &plan->gpu_variables)
        environment_apply(&env, *change);
    put_owned(&env, "SLURM_JOB_GPUS", list_members(&plan->job_gpus));
    put_number(&env, "SLURM_UID", job->uid);
    put(&env, "SLURM_JOB_WORK_DIR", job->spec.work_dir);
    put(&env, "SLURM_JOB_COMMENT", job->spec.comment);
    put(&env, "SLURM_SCRIPT_CONTEXT", is_prolog ? "prolog_slurmd" : "epilog_slurmd");
    if (!is_prolog)
        strv_addf(&env, "SLURM_JOB_EXIT_CODE2=%" PRId64 ":%" PRId64, job->exit.code,
                  job->exit.signal);
    return env;
}
